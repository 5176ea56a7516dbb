"""Answer "why isn't this in the car?" in a sentence."""

import time
from functools import cached_property
from pathlib import Path

from newscomm_server.audio.cue_sheets import is_sheet
from newscomm_server.delivery.dismissal import fate_of
from newscomm_server.delivery.outbox import published_toc
from newscomm_server.folders.layout import walk, watch_folders
from newscomm_server.library.back_catalogue import never_fetched
from newscomm_server.library.boxes import Box
from newscomm_server.library.candidates import candidates
from newscomm_server.library.database import Library, is_full
from newscomm_server.library.finding import matching_recordings
from newscomm_server.library.listing import Listed, list_episodes, list_files
from newscomm_server.library.media import under_repair
from newscomm_server.library.recordings import Recording
from newscomm_server.library.removal import REASONS
from newscomm_server.titles import folded
from newscomm_shared.errors import NewsCommError
from newscomm_shared.times import ago
from newscomm_shared.toc import Entry, entry_id_of

MOST_ANSWERS = 5


def why(library: Library, wanted: str, boxes: list[Box]) -> list[str]:
    path = str(Path(wanted).absolute())
    unready = [file for file in (*list_files(library, unready=True), *list_episodes(library)) if not file.id]
    if named := [file for file in unready if file.path == path or file.path.endswith(f"/{wanted}")]:
        return [_why_unready(file) for file in named[:MOST_ANSWERS]]
    found = matching_recordings(library, wanted)
    words = folded(wanted).split()
    titled = [
        one
        for one in unready
        if words and all(word in folded(f"{one.source}: {one.title}") for word in words)
    ]
    answers = [_why_unready(file) for file in titled[:MOST_ANSWERS]]
    for recording in found[:MOST_ANSWERS]:
        name = f"{recording.source}: {recording.title}"
        answers += [
            f"{name!r} {Whereabouts(library, box, recording.source_id).of(recording)}." for box in boxes
        ]
        if not boxes:
            answers.append(f"{name!r} is ready, but there is no box; run `newscomm server add-box NAME`.")
    if len(found) > MOST_ANSWERS:
        answers.append(f"{len(found) - MOST_ANSWERS} older recordings match too.")
    answers = answers or [
        f"{f'{one.source}: {one.title}'!r} has not been fetched; `newscomm server send {one.id}` fetches it."
        for one in never_fetched(library, wanted)
    ]
    return answers or [_why_unknown(library, wanted)]


class Whereabouts:
    """Where one source's recordings stand with one box, as its outbox was last laid out."""

    def __init__(self, library: Library, box: Box, source_id: int) -> None:
        self.box, self._source_id, self._damaged = box, source_id, under_repair(library)
        self._library = library
        self._candidates = {
            one.id: one for one in candidates(library, box.name, source_id).get(source_id, ())
        }

    def of(self, recording: Recording) -> str:
        """Return the rest of a sentence that begins with the recording's name."""
        box, synced, ids = (
            self.box.name,
            self.box.synced,
            (recording.id, entry_id_of(recording.id, summary=True)),
        )
        for entry_id, how in zip(ids, ("", " as a summary"), strict=True):
            if entry_id in self.box.planned and entry_id in self.box.reasons and not recording.removed:
                if entry_id in self.box.holding:
                    return f"is on {box}{how}, because {self.box.reasons[entry_id]}"
                last = f"it last synced {ago(time.time() - synced)}" if synced else "it has never synced"
                return f"goes to {box}{how} at the next sync ({last}), because {self.box.reasons[entry_id]}"
        if f"linked {recording.id}" in self.box.reasons:
            cause = self._cause(recording)
            return f"goes to {box} only for a linked story; it is not in the queue, because {cause}"
        held = [entry_id for entry_id in ids if entry_id in self.box.holding]
        if held and self.box.contested:
            return f"may stay on {box}, as two boxes sync with its folder, though {self._cause(recording)}"
        if held and fate_of(self._library, box, held[0], self._listed, self._damaged) == "stays":
            return f"stays on {box}, which may have the last copy, though {self._cause(recording)}"
        where = f"leaves {box} at the next sync" if held else f"is not on {box}"
        return f"{where}, because {self._cause(recording)}"

    @cached_property
    def _listed(self) -> tuple[Entry, ...]:
        toc = published_toc(self._library, self.box.name)
        return toc.entries if toc else ()

    def _cause(self, recording: Recording) -> str:
        if recording.removed:
            return REASONS[recording.removed]
        if recording.id in self._damaged:
            return self._damaged[recording.id] or "its audio is damaged, and is being mended"
        one = self._candidates[recording.id]
        if finished := one.finished:
            return f"{'it' if finished is one.whole else 'its summary'} was {finished.verdict}"
        if recording.kind == "news" and one.id != next(iter(self._candidates)):
            return "a newer bulletin has replaced it"
        if one.waits:
            return one.waits
        if recording.replaced:
            return "its file was written over by another part"
        enough = "the box has enough ahead, and earlier parts come first"
        return self.box.reasons.get(f"source {self._source_id}", enough)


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
            if is_sheet(path.name):
                return f"{wanted!r} is a cue sheet, and gives chapters to the audio that it names."
            cause = "the disk is full." if is_full(library.home.root) else "is `newscomm server run` running?"
            return f"{wanted!r} has not been seen yet; {cause}"
    return f"{wanted!r} is not in a watch folder; copy it into {library.home.incoming}."
