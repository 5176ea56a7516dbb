"""Work out, from the small files on the card, which passages of a recording were heard in others."""

import logging
from functools import lru_cache
from pathlib import Path

from newscomm_device.player.history import History
from newscomm_device.player.messages import Recalled
from newscomm_device.player.shelf import Shelf
from newscomm_device.store.links import links_in
from newscomm_shared.errors import FormatError
from newscomm_shared.repeats import ROLE, Repeat, Repeats, heard_in, origin_of
from newscomm_shared.structure import Span
from newscomm_shared.toc import Entry

log = logging.getLogger(__name__)


def recalled(media: Path, entry: Entry, shelf: Shelf, history: History) -> Recalled:
    ours = _passages(media, entry)
    heard: list[Span] = []
    if entry.skip_repeats:
        heard += entry.heard_elsewhere
        for other in (*shelf.entries, *shelf.departed):
            if other.id != entry.id and (listening := history.of(other.id)).heard:
                heard += heard_in(ours, _passages(media, other), listening)
    return Recalled(
        tuple(Span(one.start_s, one.end_s) for one in ours[1:]), tuple(heard), links_in(media, entry)
    )


def _passages(media: Path, entry: Entry) -> tuple[Repeat, ...]:
    """A recording is first of all its own origin, so later ones can refer to it before it has a file."""
    whole = Repeat(0, entry.duration_s, origin_of(entry.files["audio"]), 0)
    try:
        return (whole, *(_read(media / file.name) if (file := entry.files.get(ROLE)) else ()))
    except (FormatError, OSError) as error:
        log.warning("The repeats in %r are played: %s", entry.title, error)
        return (whole,)


@lru_cache(maxsize=500)
def _read(path: Path) -> tuple[Repeat, ...]:
    return Repeats.load(path).passages
