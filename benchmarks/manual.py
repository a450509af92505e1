"""MkDocs hooks: the pages that are generated or lie outside `docs/`, and links that leave it."""

import os
import re
from pathlib import Path
from typing import Any

import typer
from mkdocs.structure.files import File, Files

import causalnlp
import causalnlp.testing
import causalnlp.toolkit
from causalnlp_cli.app import all_commands, build_app

ROOT = Path(__file__).parents[1]
_OUTSIDE = {
    "index.md": ROOT / "README.md",
    "contributing.md": ROOT / "CONTRIBUTING.md",
    "changelog.md": ROOT / "CHANGELOG.md",
    **{
        f"{card.parent.name}.md": card
        for card in sorted(ROOT.glob("plugins/reviews/causalnlp_reviews/reviews_*/README.md"))
    },
}
_LINK = re.compile(r"\[([^\[\]]*)\]\((?!http|#)([^)#]+)(#[^)]*)?\)")
_FOR_USERS = {
    "Analysing reviews": ("analyse", "Findings"),
    "Training and comparing": ("run", "compare", "report", "Run", "Comparison"),
    "Using a model": ("load", "Classifier", "export", "score"),
    "Looking at data": ("inspect", "audit", "perturb"),
}


def on_files(files: Files, config: Any) -> Files:
    """Add the pages that lie outside `docs/`, and the two generated reference pages."""
    pages = {name: source.read_text("utf-8") for name, source in _OUTSIDE.items()}
    for name, text in (pages | {"api.md": api_page(), "commands.md": commands_page()}).items():
        files.append(File.generated(config, name, content=text))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    """Point links at the site's own pages. A link to a source file becomes that file's path."""
    folder = _OUTSIDE.get(page.file.src_uri, ROOT / "docs" / page.file.src_uri).parent
    renamed = {source: name for name, source in _OUTSIDE.items()}

    def link(match: re.Match[str]) -> str:
        text, target = match[1], Path(os.path.normpath(folder / match[2]))
        if target in renamed or target.parent == ROOT / "docs":
            return f"[{text}]({renamed.get(target, target.name)}{match[3] or ''})"
        path = target.relative_to(ROOT).as_posix()
        return f"`{path}`" if text.startswith("`") and target.name in text else f"{text} (`{path}`)"

    return _LINK.sub(link, markdown)


def api_page() -> str:
    """Return a mkdocstrings directive for each public name."""
    listed = {name for names in _FOR_USERS.values() for name in names}
    sections = {
        **_FOR_USERS,
        "Writing plugins": [name for name in dir(causalnlp) if name not in listed],
        "causalnlp.testing": [f"testing.{name}" for name in causalnlp.testing.__all__],
        "causalnlp.toolkit": [f"toolkit.{name}" for name in causalnlp.toolkit.__all__],
    }
    parts = ["# Python API", "Import these names from `causalnlp`. Anything else may change."]
    registry, places = causalnlp.Registry(), {}
    for entry in registry.entries("function"):  # these are defined in plugins
        places[entry.name] = f"{entry.part.__module__}.{entry.name}"
    for title, names in sections.items():
        parts += [f"## {title}", *("::: " + places.get(n, f"causalnlp.{n}") for n in names)]
    return "\n\n".join(parts) + "\n"


def commands_page() -> str:
    """Return what `--help` prints for each command."""
    group: Any = typer.main.get_command(build_app(all_commands(causalnlp.Registry())))
    parts = ["# Command line", "[Commands and runs](runs.md) describes what these read and write."]
    for name, command in group.commands.items():
        context = typer.Context(command, info_name=f"causalnlp {name}", terminal_width=88)
        parts += [f"## {name}", f"```text\n{command.get_help(context)}\n```"]
    return "\n\n".join(parts) + "\n"
