"""The base classes of registered components, and the validation of their options."""

from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from causalnlp.errors import UserError, did_you_mean


class Options(BaseModel):
    """The base class of a component's options, a frozen pydantic model that refuses unknown keys.

    A component declares a nested subclass named `Options`, and finds the values in `self.options`.
    The docstring under a field is shown to users as that option's description.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


class Component:
    """A part that a recipe can name. Subclasses declare a nested `Options` class."""

    Options: ClassVar[type[Options]] = Options
    options: Any
    path_options: ClassVar[tuple[str, ...]] = ()
    """The options that may name a file or folder which a saved model no longer needs.

    The model keeps only the last part of each such path.
    """


Schema = TypeVar("Schema", bound=BaseModel)


def validate(schema: type[Schema], values: Mapping[str, Any], prefix: str = "") -> Schema:
    """Build `schema` from `values`, or raise a `UserError` that names the dotted key."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing: the misspelling is the cause.
        problem = min(error.errors(), key=lambda entry: entry["type"] != "extra_forbidden")
    location = problem["loc"]
    key = ".".join(str(part) for part in (prefix, *location) if part != "")
    if problem["type"] == "extra_forbidden":
        known = _allowed_keys(schema, location[:-1])
        raise UserError(f"unknown key '{key}'. {did_you_mean(location[-1], known)}")
    if problem["type"] == "missing":
        raise UserError(f"the key '{key}' is missing.")
    reason = problem["msg"].removeprefix("Value error, ")
    if not key:
        raise UserError(f"{reason}.")
    raise UserError(f"{key}: {reason[0].lower()}{reason[1:]} (got {problem['input']!r}).")


def _allowed_keys(annotation: Any, location: tuple[int | str, ...]) -> list[str]:
    """Return the keys that are allowed at `location` inside a schema."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        if not location:
            return list(annotation.model_fields)
        field = annotation.model_fields.get(str(location[0]))
        return _allowed_keys(field.annotation, location[1:]) if field else []
    # A mapping or a list takes one step of the location; an optional value takes none.
    arguments = get_args(annotation)
    rest = location if type(None) in arguments else location[1:]
    return [key for inner in arguments for key in _allowed_keys(inner, rest)]
