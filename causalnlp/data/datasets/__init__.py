"""Named datasets, and downloading their files."""
