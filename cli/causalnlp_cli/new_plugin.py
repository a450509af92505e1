"""Writing a new plugin's package, for `causalnlp plugins new`."""

import keyword
import re
from importlib.util import find_spec
from pathlib import Path
from string import Template

from causalnlp.errors import UserError
from causalnlp.output.files import atomically
from causalnlp.registration.registry import Registry

_TEMPLATE = Path(__file__).parent / "plugin_template"
_IN_PACKAGE = ("__init__.py", "method.py", "recipe.yaml")


def new_plugin(given: str, folder: Path, registry: Registry) -> list[Path]:
    """Write a package with an intervention, a recipe and tests, and return its files."""
    name = given.replace("-", "_").lower()
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        raise UserError(f"'{given}' cannot be a plugin's name. Give one such as my_idea.")
    package, title = f"causalnlp_{name}", name.title().replace("_", "")
    taken = ["debias", *registry.names("intervention"), *registry.names("recipe")]
    if name in taken or find_spec(package) or keyword.iskeyword(title) or title == "Tensor":
        raise UserError(f"the name '{name}' is taken. Choose another.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists already. Choose another folder with --out.")
    names = {"name": name, "package": package, "title": title}
    names["distribution"] = package.replace("_", "-")
    files = {
        Path(package if template.stem in _IN_PACKAGE else "", template.stem): template
        for template in sorted(_TEMPLATE.glob("*.txt"))
    }
    for file, template in files.items():
        with atomically(folder / file) as partial:
            partial.write_text(Template(template.read_text("utf-8")).substitute(names), "utf-8")
    return sorted(folder / file for file in files)
