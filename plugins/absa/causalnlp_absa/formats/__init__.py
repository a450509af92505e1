"""The file formats of the field's datasets and tools."""
