"""Reading and writing the YAML of recipes."""

from pathlib import Path
from typing import Any

import yaml

from causalnlp.data import input_limits
from causalnlp.errors import UserError, reading


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, and leaves keys, `no`, `on` and dates as the text that was typed."""

    _depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._depth += 1
        if self._depth > input_limits.NESTING + 1:
            raise yaml.MarkedYAMLError(problem=f"it {input_limits.TOO_DEEP}")
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in seen:
                problem = "is repeated" if isinstance(key, yaml.ScalarNode) else "is not a name"
                raise yaml.MarkedYAMLError(
                    problem=f"the key {key.value!r} {problem}", problem_mark=key.start_mark
                )
            seen.add(key.value)
            if key.tag != "tag:yaml.org,2002:merge":
                key.tag = "tag:yaml.org,2002:str"  # so that the labels +1 and 01 are not 1
        return {str(key): value for key, value in super().construct_mapping(node, deep).items()}


def _boolean(_: _Loader, node: yaml.ScalarNode) -> bool | str:
    word = str(node.value)
    return {"true": True, "false": False}.get(word.lower(), word)


_Loader.add_constructor("tag:yaml.org,2002:bool", _boolean)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def parse(text: str, source: str) -> Any:
    """Parse YAML text. `source` says where it came from, in an error's message."""
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{source}{line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise UserError(f"{source}: not valid YAML: {error}.") from None


def read(path: Path) -> dict[str, Any]:
    with reading(path):
        content = parse(path.read_text("utf-8-sig"), str(path))
    if not isinstance(content, dict):
        raise UserError(f"{path}: a recipe is a YAML mapping of keys to values.")
    return content


def dump(content: object) -> str:
    return yaml.safe_dump(
        content, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100
    )
