"""What becomes of an entry that a box holds, and that its TOC leaves out."""

from collections.abc import Container, Sequence
from typing import Literal

from newscomm_server.library.database import Library
from newscomm_server.library.history import listenings
from newscomm_server.library.recordings import recording_by_id
from newscomm_server.library.removal import UNWANTED
from newscomm_server.library.sources import source_by_id
from newscomm_shared.toc import Entry, recording_id_of
from newscomm_shared.usage import Listening

# Unless it is dismissed the box decides, since it may have the last copy. Its `last_copies` has the rule.
Fate = Literal["dismissed", "stays", "finished"]


def fate_of(
    library: Library, box: str, entry_id: str, listed: Sequence[Entry], damaged: Container[str]
) -> Fate:
    recording = recording_by_id(library, recording_id_of(entry_id))
    if recording and recording.removed in (None, *UNWANTED) and recording.id not in damaged:
        return "dismissed"
    one = listenings(library, box, [entry_id]).get(entry_id, Listening())
    if one.verdict != "dropped" and (one.kept or one.bookmarks_s):
        return "stays"
    # A box cannot always tell that a bulletin is replaced: after a restore, its source may have another id.
    source = source_by_id(library, recording.source_id) if recording else None
    if (
        recording
        and source
        and any(
            new.is_news and new.source_id == source.token and new.published >= round(recording.published)
            for new in listed
        )
    ):
        return "dismissed"
    return "stays" if one.verdict == "none" else "finished"
