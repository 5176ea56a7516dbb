"""Answer "why isn't this in the car?" in a sentence."""

import json
import sqlite3
import time
from pathlib import Path

from newscomm_server.feeds.listing import episodes
from newscomm_server.intake.folders import walk, watch_folders
from newscomm_server.library.database import Library
from newscomm_server.library.finding import matching_recordings
from newscomm_server.library.listing import Listed, list_files
from newscomm_server.library.removal import REASONS
from newscomm_server.manager.standing import SUMMARY, standings
from newscomm_server.manager.status import ago
from newscomm_shared.errors import NewsCommError

MOST_ANSWERS = 5


def why(library: Library, wanted: str, boxes: list[str]) -> list[str]:
    path = str(Path(wanted).absolute())
    unready = [file for file in (*list_files(library, unready=True), *episodes(library)) if not file.id]
    if named := [file for file in unready if file.path == path or file.path.endswith(f"/{wanted}")]:
        return [_why_unready(file) for file in named[:MOST_ANSWERS]]
    found = matching_recordings(library, wanted)
    words = wanted.casefold().split()
    titled = [
        one
        for one in unready
        if words and all(word in f"{one.source}: {one.title}".casefold() for word in words)
    ]
    answers = [_why_unready(file) for file in titled[:MOST_ANSWERS]]
    for row in found[:MOST_ANSWERS]:
        name = f"{row['source']}: {row['title']}"
        answers += [f"{name!r} {Whereabouts(library, box, row['source_id']).of(row)}." for box in boxes]
        if not boxes:
            answers.append(f"{name!r} is ready, but there is no box; run `newscomm server add-box NAME`.")
    if len(found) > MOST_ANSWERS:
        answers.append(f"{len(found) - MOST_ANSWERS} older recordings match too.")
    return answers or [_why_unknown(library, wanted)]


class Whereabouts:
    """Where one source's recordings stand with one box, as its outbox was last laid out."""

    def __init__(self, library: Library, box: str, source_id: int) -> None:
        self.box, self._source_id = box, source_id
        self._row = library.rows("SELECT * FROM boxes WHERE name = ?", box)[0]
        self._reasons, self._holding = json.loads(self._row["reasons"]), json.loads(self._row["holding"])
        self._standings = {one.id: one for one in standings(library, box, source_id)[source_id]}

    def of(self, recording: sqlite3.Row) -> str:
        """Return the rest of a sentence that begins with the recording's name."""
        box, synced, ids = self.box, self._row["synced"], (recording["id"], recording["id"] + SUMMARY)
        for key, how in zip(ids, ("", " as a summary"), strict=True):
            if key in self._reasons and not recording["removed"]:
                if key in self._holding:
                    return f"is on {box}{how}, because {self._reasons[key]}"
                last = f"it last synced {ago(time.time() - synced)}" if synced else "it has never synced"
                return f"goes to {box}{how} at the next sync ({last}), because {self._reasons[key]}"
        leaving = any(key in self._holding for key in ids)
        where = f"leaves {box} at the next sync" if leaving else f"is not on {box}"
        return f"{where}, because {self._cause(recording)}"

    def _cause(self, recording: sqlite3.Row) -> str:
        if recording["removed"]:
            return REASONS[recording["removed"]]
        one = self._standings[recording["id"]]
        if finished := one.finished:
            return f"{'it' if finished is one.whole else 'its summary'} was {finished.verdict}"
        if recording["kind"] == "news" and one.id != next(iter(self._standings)):
            return "a newer bulletin has replaced it"
        enough = "the box has enough ahead, and earlier parts come first"
        return str(self._reasons.get(f"source {self._source_id}", enough))


def _why_unready(file: Listed) -> str:
    name = repr(f"{file.source}: {file.title}")
    if file.state == "failed":
        return f"{name} was refused: {file.reason}."
    if file.state == "working":
        return f"{name} is being prepared now."
    return f"{name} will be tried again: {file.reason}." if file.reason else f"{name} is waiting its turn."


def _why_unknown(library: Library, wanted: str) -> str:
    path = Path(wanted).absolute()
    if not (wanted and path.is_file()):
        raise NewsCommError(f"no file or title matches {wanted!r}; `newscomm server list` shows them all")
    for folder in watch_folders(library.home):
        if path.is_relative_to(folder.path):
            if folder.is_litter(path) or not any(walk(path)):
                return (
                    f"{wanted!r} is ignored, because its name or folder marks it as unfinished or not audio."
                )
            return f"{wanted!r} has not been seen yet; is `newscomm server run` running?"
    return f"{wanted!r} is not in a watch folder; copy it into {library.home.incoming}."
