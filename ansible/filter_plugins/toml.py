"""The `to_toml` filter, which turns an inventory's settings into a settings file."""

import json
from collections.abc import Mapping


def to_toml(settings):
    tables = {name: table for name, table in settings.items() if isinstance(table, Mapping)}
    lines = _pairs({name: value for name, value in settings.items() if name not in tables})
    for name, table in tables.items():
        lines += ["", f"[{_key(name)}]", *_pairs(table)]
    return "\n".join(lines) + "\n"


def _pairs(table):
    return [f"{_key(name)} = {_value(value)}" for name, value in table.items() if value is not None]


def _key(name):
    name = str(name)
    return name if name.isascii() and name.replace("-", "_").isidentifier() else _value(name)


def _value(value):
    if isinstance(value, Mapping):
        return "{ " + ", ".join(_pairs(value)) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


class FilterModule:
    def filters(self):
        return {"to_toml": to_toml}
