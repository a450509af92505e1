"""Finding the recipe files that ship with this distribution."""

from pathlib import Path

_INSTALLED = Path(__file__).parent / "files"
FOLDER = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[2] / "recipes"


def shipped_recipes(*patterns: str) -> dict[str, Path]:
    """Find recipe files that ship with causalnlp, in its `recipes/` folder.

    Args:
        *patterns: Glob patterns for the files' names without `.yaml`, such as `"diner*"`.

    Returns:
        The path of each matching file, by its name without the suffix.
    """
    return {
        path.stem: path for pattern in patterns for path in sorted(FOLDER.glob(f"{pattern}.yaml"))
    }
