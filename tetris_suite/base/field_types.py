"""Checking a record that was read from JSON, where a damaged file can put anything in any field."""

from typing import Any, TypeVar, get_args, get_origin

Record = TypeVar("Record", bound=tuple[Any, ...])


def checked(record: Record) -> Record:
    """Return a NamedTuple if each field has the type that it declares, or else raise TypeError.

    The items of a list are checked too, but not the fields of a record within this one.
    """
    for value, (name, kind) in zip(record, type(record).__annotations__.items(), strict=True):
        origin: object = get_origin(kind)
        if origin is list:
            is_right = isinstance(value, list) and all(
                isinstance(item, get_args(kind)) for item in value
            )
        else:
            is_right = isinstance(value, kind)
        if not is_right:
            raise TypeError(f"{name} is not {kind}")
    return record
