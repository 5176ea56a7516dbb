"""Open the library, bringing its schema up to date. Only this package runs SQL."""

import json
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from enum import Enum
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Self, get_origin, get_type_hints

from newscomm_server.home import Home
from newscomm_server.titles import folded
from newscomm_shared.errors import NewerFormatError, NewsCommError
from newscomm_shared.files import move_safely, sole_use

MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
RESTORE = "restore a backup with `newscomm server restore FOLDER`"
LEAST_FREE_BYTES = 2_000_000
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_OUR_MISTAKES = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)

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
        self.home = home
        self._remembered: dict[str, tuple[int, Any]] = {}
        if create and not home.database.exists():
            _create(home)
        if not home.database.exists():
            advice = RESTORE if any(home.media.glob("*")) else f"run: newscomm server init --home {home.root}"
            raise NewsCommError(f"{home.root} has no library; {advice}")
        if not home.database.stat().st_size:  # SQLite would call it new, and delete its journal.
            raise NewsCommError(f"{home.database} is empty; {RESTORE}")
        with explained(home.database):
            self.db = sqlite3.connect(home.database, timeout=60, isolation_level=None)
            self.db.create_function("casefold", 1, str.casefold, deterministic=True)
            self.db.create_function("folded", 1, folded, deterministic=True)
            if not self.value("PRAGMA user_version"):
                raise NewsCommError(f"{home.database} holds no library; {RESTORE}")
            _migrate(self.db, home, self)
            self.db.execute("PRAGMA foreign_keys = ON")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.close()
        if isinstance(error, sqlite3.DatabaseError):  # It was met while rows were being read.
            with explained(self.home.database):
                raise error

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
        with explained(self.home.database), self.db:
            yield

    @contextmanager
    def change(self) -> Iterator[None]:
        """A transaction after which the daemon plans the boxes again."""
        with self.transaction():
            yield
            self.run("UPDATE library SET revision = revision + 1")

    def make_private(self) -> None:
        for path in (self.home.database, *self.home.journals):  # Later journals get the database's mode.
            with suppress(FileNotFoundError):
                path.chmod(0o600)

    def fault(self) -> str | None:
        return fault_in(self.db)

    # The rest is for this package alone.

    def remember[Result](self, name: str, read: Callable[[], Result]) -> Result:
        """Read once for each revision what the plan of every box needs. The result must not be changed."""
        revision = self.revision
        if self._remembered.get(name, (None,))[0] != revision:
            self._remembered[name] = revision, read()
        result: Result = self._remembered[name][1]
        return result

    def run(self, sql: str, *values: object, **named: object) -> sqlite3.Cursor:
        try:
            return self.db.execute(sql, named or values)
        except sqlite3.DatabaseError:
            with explained(self.home.database):
                raise

    def rows(self, sql: str, *values: object, **named: object) -> list[Any]:
        return self.run(sql, *values, **named).fetchall()

    def column(self, sql: str, *values: object, **named: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *values, **named)]

    def value(self, sql: str, *values: object, **named: object) -> Any:
        return next(iter(self.column(sql, *values, **named)), None)

    def records[Record: tuple[Any, ...]](
        self, shape: type[Record], sql: str, *values: object, **named: object
    ) -> list[Record]:
        """The query's columns must be the fields of `shape`, a named tuple, in order."""
        return list(map(_reader(shape), self.run(sql, *values, **named)))

    def record[Record: tuple[Any, ...]](
        self, shape: type[Record], sql: str, *values: object, **named: object
    ) -> Record | None:
        return next(iter(self.records(shape, sql, *values, **named)), None)

    def update(self, table: str, column: str, value: object, changes: Mapping[str, object]) -> None:
        """Set the columns of one row whose new value is not None. The names must not come from a user."""
        for name, new in changes.items():
            if new is not None:
                stored = json.dumps(new) if isinstance(new, list | tuple | dict) else new
                self.run(f"UPDATE {table} SET {name} = ? WHERE {column} = ?", stored, value)


@contextmanager
def explained(database: Path) -> Iterator[None]:
    """Turn a full disk or a damaged file into one line. A mistake in our SQL stays a bug."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if (code := getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF) in _OUR_MISTAKES:
            raise
        advice = f"; {RESTORE}" if code in _DAMAGE else "; make room on its disk" * is_full(database.parent)
        raise NewsCommError(f"{database}: {error}{advice}") from None


def is_full(folder: Path) -> bool:
    return folder.exists() and shutil.disk_usage(folder).free < LEAST_FREE_BYTES


def fault_in(db: sqlite3.Connection) -> str | None:
    """Read a whole database, and return the first thing that is wrong with it."""
    try:
        (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            return " ".join(verdict.split())
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            return "it holds no library"
        return "a row refers to nothing" if db.execute("PRAGMA foreign_key_check").fetchone() else None
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in _DAMAGE:
            raise
        return str(error)


def _create(home: Home) -> None:
    """It gets its name only once it is whole, so an empty database is always a damaged one."""
    draft = home.root / ".library.new"
    for stale in (draft, *Home.journals_of(draft), *home.journals):
        stale.unlink(missing_ok=True)
    with explained(draft), closing(sqlite3.connect(draft, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        _migrate(db, home)
    move_safely(draft, home.database)


def _migrate(db: sqlite3.Connection, home: Home, stocked: Library | None = None) -> None:
    """A new database has no rows, so only a `stocked` one needs the steps that are in Python."""
    if db.execute("PRAGMA user_version").fetchone()[0] == len(MIGRATIONS):
        return
    home.drafts.mkdir(exist_ok=True)
    with sole_use(home.drafts):
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise NewerFormatError(f"{home.database} comes from a later NewsComm; upgrade this one")
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            with db:
                db.executescript(f"BEGIN IMMEDIATE; {script.read_text()}; PRAGMA user_version = {number}")
                if stocked and script.with_suffix(".py").exists():
                    import_module(f"{__package__}.migrations.{script.stem}").migrate(stocked)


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
