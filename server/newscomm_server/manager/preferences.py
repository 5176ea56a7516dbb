"""The admin's choices for one box."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from newscomm_server.library.database import Library
from newscomm_server.library.removal import bring_back
from newscomm_server.manager import history
from newscomm_server.manager.boxes import box_names
from newscomm_server.manager.standing import in_the_credits
from newscomm_server.words.matching import parse_words
from newscomm_shared.errors import NewsCommError

LARGEST_BUDGET_MB, MOST_HOURS = 2_000_000, 1000


def find_box(library: Library, name: str | None) -> sqlite3.Row:
    """With no name, return the only box."""
    names = box_names(library)
    if name is None and len(names) == 1:
        name = names[0]
    if row := library.row("SELECT * FROM boxes WHERE name = ?", name):
        return row
    known = f"name one of: {', '.join(names)}" if names else "add one with `newscomm server add-box NAME`"
    raise NewsCommError(f"there is no box {name!r}; {known}" if name else f"which box? {known}")


def favourites_of(library: Library, box: str) -> list[sqlite3.Row]:
    return library.rows(
        "SELECT s.* FROM favourites JOIN sources s ON id = source_id WHERE box = ? ORDER BY rank", box
    )


def set_box(
    library: Library,
    box: str,
    *,
    favourites: Sequence[int] | None = None,
    budget_mb: int | None = None,
    hours_ahead: float | None = None,
    shared: bool | None = None,
    bleep_english: bool | None = None,
    bleep_words: str | None = None,
    interests: str | None = None,
) -> None:
    """Change the settings that are given. `favourites` are source ids, the best first.

    The words are lists as a person types them.
    """
    if budget_mb is not None and not 1 <= budget_mb <= LARGEST_BUDGET_MB:
        raise NewsCommError(f"the budget is {budget_mb} MB; use 1 to {LARGEST_BUDGET_MB}")
    if hours_ahead is not None and not 0 <= hours_ahead <= MOST_HOURS:
        raise NewsCommError(f"the hours ahead are {hours_ahead:g}; use 0 to {MOST_HOURS}")
    typed = {"bleep_words": bleep_words, "interests": interests}
    lists = {
        key: json.dumps(parse_words(text) if text.strip() else [])
        for key, text in typed.items()
        if text is not None
    }
    if (
        bleep_english or any(text and text.strip() for text in typed.values())
    ) and not library.home.settings.whisper:
        raise NewsCommError(
            f"bleeps and interests need transcripts, which {library.home.settings_file} turns off"
        )
    with library.change():
        library.update("boxes", "name", box, {"bleep_english": bleep_english, **lists})
        library.update(
            "boxes", "name", box, {"budget_mb": budget_mb, "hours_ahead": hours_ahead, "shared": shared}
        )
        if favourites is not None:
            library.run("DELETE FROM favourites WHERE box = ?", box)
            for rank, source_id in enumerate(dict.fromkeys(favourites)):
                library.run("INSERT INTO favourites VALUES (?, ?, ?)", box, source_id, rank)


def send(library: Library, box: str, recording: sqlite3.Row) -> None:
    """Put a recording on a box whatever the rules say. One that was heard or dropped is new again."""
    key = recording["id"]
    with library.change():
        if recording["removed"] and not bring_back(library, key):
            raise NewsCommError(
                f"{recording['title']!r} was removed, and its original is gone; drop it in again"
            )
        library.run("INSERT OR IGNORE INTO sends VALUES (?, ?)", box, key)
        for was in history.listenings(library, box, [key]).values():
            if was.verdict != "none" or in_the_credits(was.position_s, recording):
                history.note(
                    library, box, key, replace(was, counter=was.counter + 1, verdict="none", position_s=0.0)
                )
