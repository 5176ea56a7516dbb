"""Open the library, bringing its schema up to date."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from newscomm_server.home import Home
from newscomm_shared.errors import NewerFormatError, NewsCommError
from newscomm_shared.files import sole_use

MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))


class Library:
    """One thread's connection. Daemon, workers and commands each open their own."""

    def __init__(self, home: Home, *, create: bool = False) -> None:
        if not (create or home.database.exists()):
            raise NewsCommError(f"{home.root} has no library; run: newscomm server init --home {home.root}")
        self.home = home
        self.db = sqlite3.connect(home.database, timeout=60, isolation_level=None)
        self.db.create_function("casefold", 1, str.casefold, deterministic=True)
        self.db.row_factory = sqlite3.Row
        try:
            self._migrate()
        except sqlite3.DatabaseError as error:
            raise NewsCommError(f"{home.database}: {error}") from None
        self.db.execute("PRAGMA foreign_keys = ON")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def run(self, sql: str, *values: object, **named: object) -> sqlite3.Cursor:
        return self.db.execute(sql, named or values)

    def rows(self, sql: str, *values: object, **named: object) -> list[sqlite3.Row]:
        return self.run(sql, *values, **named).fetchall()

    def row(self, sql: str, *values: object, **named: object) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *values, **named)), None)

    def value(self, sql: str, *values: object, **named: object) -> Any:
        row = self.row(sql, *values, **named)
        return row[0] if row else None

    def update(self, table: str, key: str, value: object, changes: Mapping[str, object]) -> None:
        """Set the columns of one row whose new value is not None. The names must not come from a user."""
        for column, new in changes.items():
            if new is not None:
                self.run(f"UPDATE {table} SET {column} = ? WHERE {key} = ?", new, value)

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
