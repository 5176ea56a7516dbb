"""Open the library, bringing its schema up to date. Only this package runs SQL."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar, get_origin, get_type_hints

from newscomm_server.home import Home
from newscomm_shared.errors import NewerFormatError, NewsCommError
from newscomm_shared.files import sole_use

MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
Record = TypeVar("Record", bound=tuple[Any, ...])

# How a column becomes a field, by the field's type.
_CONVERTERS: dict[object, Callable[[Any], object]] = {
    bool: bool,
    list: json.loads,
    dict: json.loads,
    Path: lambda name: Path(os.fsdecode(name)),
}


class Library:
    """One thread's connection. Daemon, workers and commands each open their own."""

    def __init__(self, home: Home, *, create: bool = False) -> None:
        if not (create or home.database.exists()):
            raise NewsCommError(f"{home.root} has no library; run: newscomm server init --home {home.root}")
        self.home = home
        self.db = sqlite3.connect(home.database, timeout=60, isolation_level=None)
        self.db.create_function("casefold", 1, str.casefold, deterministic=True)
        try:
            self._migrate()
        except sqlite3.DatabaseError as error:
            raise NewsCommError(f"{home.database}: {error}") from None
        self.db.execute("PRAGMA foreign_keys = ON")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    @property
    def id(self) -> str:
        return str(self.value("SELECT id FROM library"))

    @property
    def revision(self) -> int:
        """Rises with each change that could alter a box's TOC."""
        return int(self.value("SELECT revision FROM library"))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self.db.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        with self.db:
            yield

    @contextmanager
    def change(self) -> Iterator[None]:
        """A transaction after which the daemon plans the boxes again."""
        with self.transaction():
            yield
            self.run("UPDATE library SET revision = revision + 1")

    def make_private(self) -> None:
        for suffix in ("", "-wal", "-shm"):  # SQLite gives later journals the database's mode.
            with suppress(FileNotFoundError):
                Path(f"{self.home.database}{suffix}").chmod(0o600)

    # The rest is for this package alone.

    def run(self, sql: str, *values: object, **named: object) -> sqlite3.Cursor:
        return self.db.execute(sql, named or values)

    def rows(self, sql: str, *values: object, **named: object) -> list[Any]:
        return self.run(sql, *values, **named).fetchall()

    def column(self, sql: str, *values: object, **named: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *values, **named)]

    def value(self, sql: str, *values: object, **named: object) -> Any:
        return next(iter(self.column(sql, *values, **named)), None)

    def records(self, shape: type[Record], sql: str, *values: object, **named: object) -> list[Record]:
        """The query's columns must be the fields of `shape`, a named tuple, in order."""
        return list(map(_reader(shape), self.run(sql, *values, **named)))

    def record(self, shape: type[Record], sql: str, *values: object, **named: object) -> Record | None:
        return next(iter(self.records(shape, sql, *values, **named)), None)

    def update(self, table: str, column: str, value: object, changes: Mapping[str, object]) -> None:
        """Set the columns of one row whose new value is not None. The names must not come from a user."""
        for name, new in changes.items():
            if new is not None:
                stored = json.dumps(new) if isinstance(new, list | tuple | dict) else new
                self.run(f"UPDATE {table} SET {name} = ? WHERE {column} = ?", stored, value)

    def _migrate(self) -> None:
        if self.value("PRAGMA user_version") == len(MIGRATIONS):
            return
        with sole_use(self.home.drafts):
            version = self.value("PRAGMA user_version")
            if version > len(MIGRATIONS):
                raise NewerFormatError(f"{self.home.database} comes from a later NewsComm; upgrade this one")
            self.run("PRAGMA journal_mode = WAL")
            for number, script in enumerate(MIGRATIONS[version:], version + 1):
                self.db.executescript(f"BEGIN; {script.read_text()}; PRAGMA user_version = {number}; COMMIT")


def columns(shape: Any, table: str = "") -> str:
    """Return the select list for a record whose fields are named as its columns."""
    return ", ".join(f"{table}.{name}".lstrip(".") for name in shape._fields)


@cache
def _reader(shape: Any) -> Callable[[Any], Any]:
    converters = [
        (place, convert)
        for place, hint in enumerate(get_type_hints(shape).values())
        if (convert := hint if isinstance(hint, type(Enum)) else _CONVERTERS.get(get_origin(hint) or hint))
    ]

    def read(row: Any) -> Any:
        fields = list(row)
        for place, convert in converters:
            fields[place] = convert(fields[place])
        return shape._make(fields)

    return read if converters else shape._make
