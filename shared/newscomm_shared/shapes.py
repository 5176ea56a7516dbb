"""Turn parsed JSON or TOML into typed, frozen values, guided by their annotations.

This is the job of pydantic, which takes a Pi Zero several seconds to import.
"""

import dataclasses
from collections.abc import Callable
from difflib import get_close_matches
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")
Reader = Callable[[Any], Any]
LARGEST_NUMBER = 2**53  # Exact in JSON readers, and far inside SQLite's integers.


class ShapeError(ValueError):
    """A value is wrong. A `__post_init__` raises this with the name of its field."""

    def __init__(self, problem: str, *keys: str) -> None:
        self.problem, self.keys = problem, keys

    def __str__(self) -> str:
        return f"{'.'.join(self.keys) or 'the content'} {self.problem}"


def build(shape: type[T], data: object, *, refuse_unknown_keys: bool = False) -> T:
    return cast(T, _reader(cast(Any, shape), refuse_unknown_keys)(data))


def _wrong(value: object, wanted: str) -> ShapeError:
    return ShapeError(f"is {value!r:.60}; use {wanted}")


def _number(value: Any) -> float:
    if type(value) in (int, float) and abs(value) <= LARGEST_NUMBER:
        return float(value)
    raise _wrong(value, "a number, without quotes")


def _whole_number(value: Any) -> int:
    if type(value) is int and abs(value) <= LARGEST_NUMBER:
        return value
    raise _wrong(value, "a whole number, without quotes")


def _text(value: Any) -> str:
    # JSON can spell half a surrogate pair, which no file or database can hold.
    if type(value) is str and value.encode(errors="replace").decode() == value:
        return value
    raise _wrong(value, "text in quotes")


def _setting_text(value: Any) -> str:
    if "\0" in _text(value):  # No path or command can hold it.
        raise _wrong(value, "text without a null character")
    return _text(value)


def _flag(value: Any) -> bool:
    if type(value) is bool:
        return value
    raise _wrong(value, "true or false, without quotes")


def _expect(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise _wrong(value, "a [list]" if kind is list else "a table of keys and values")
    return value


def _under(key: str, read: Reader, value: Any) -> Any:
    try:
        return read(value)
    except ShapeError as error:
        raise ShapeError(error.problem, key, *error.keys) from None


@cache
def _reader(shape: Any, strict: bool) -> Reader:
    """Work out once how to read a shape, because a long recording has 100,000 values."""
    origin, args = get_origin(shape), get_args(shape)
    if origin is Literal:
        return _choice_reader(args)
    if origin in (Union, UnionType):
        (present,) = (_reader(arg, strict) for arg in args if arg is not NoneType)
        return lambda value: None if value is None else present(value)
    if origin is tuple:
        item = _reader(args[0], strict)
        return lambda value: tuple(map(item, _expect(value, list)))
    if origin is dict:
        read_key, item = (_reader(arg, strict) for arg in args)
        return lambda value: {read_key(k): _under(k, item, v) for k, v in _expect(value, dict).items()}
    if hasattr(shape, "_fields"):
        return _row_reader(shape, strict)
    if dataclasses.is_dataclass(shape):
        return _table_reader(shape, strict)
    text = _setting_text if strict else _text
    plain: dict[type, Reader] = {float: _number, int: _whole_number, str: text, bool: _flag}
    return plain[shape]


def _choice_reader(choices: tuple[Any, ...]) -> Reader:
    def read(value: Any) -> Any:
        if value not in choices:
            raise _wrong(value, f"one of {', '.join(map(repr, choices))}")
        return value

    return read


def _row_reader(shape: Any, strict: bool) -> Reader:
    readers = [_reader(hint, strict) for hint in get_type_hints(shape).values()]

    def read(value: Any) -> Any:
        if len(_expect(value, list)) < len(readers):
            raise _wrong(value, f"[{', '.join(shape._fields)}]")
        return shape(*[read_item(item) for read_item, item in zip(readers, value, strict=False)])

    return read


def _table_reader(shape: Any, strict: bool) -> Reader:
    hints, fields = get_type_hints(shape), dataclasses.fields(shape)
    readers = {field.name: _reader(hints[field.name], strict) for field in fields}
    required = [f.name for f in fields if f.default is f.default_factory is dataclasses.MISSING]

    def read(value: Any) -> Any:
        table = _expect(value, dict)
        for key in table if strict else ():
            if key not in readers:
                known = get_close_matches(key, readers, n=1) or readers
                raise ShapeError(f"is not a setting; use {' or '.join(known)}", key)
        for key in required:
            if key not in table:
                raise ShapeError("is missing; add it", key)
        return shape(**{key: _under(key, readers[key], table[key]) for key in readers if key in table})

    return read
