"""Read a recording's structure and annotations from the card."""

import logging
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from newscomm_device.home import Home
from newscomm_device.player.messages import Loaded
from newscomm_device.player.state import must_reload
from newscomm_device.store.shelf import load_shelf
from newscomm_shared.annotations import ROLE, Annotations
from newscomm_shared.errors import FormatError
from newscomm_shared.files import sha256_of
from newscomm_shared.structure import Structure
from newscomm_shared.toc import Entry

log = logging.getLogger(__name__)


@lru_cache(maxsize=2)  # A held key leaves a recording and returns to it, and a book's is slow to read.
def _read(path: Path, _written: int) -> Structure:
    return Structure.load(path)


def load_structure(home: Home, entry: Entry) -> Loaded:
    """Sync may just have replaced the files, on a shelf that the player has yet to see."""
    if not all((home.media / file.name).exists() for file in entry.files.values()):
        with suppress(FormatError, OSError):
            shelf = load_shelf(home)
            entry = next(
                (one for one in (*shelf.entries, *shelf.linked) if not must_reload(entry, one)), entry
            )
    try:
        file = entry.files.get(ROLE)
        if file and sha256_of(home.media / file.name) != file.sha256:  # A bleep may have moved.
            raise FormatError(f"{file.name} has changed on the card")
        annotations = Annotations.load(home.media / file.name) if file else Annotations()
    except (FormatError, OSError) as error:
        log.warning("Cannot read the bleeps and mentions of %r: %s", entry.title, error)
        return Loaded(Structure(duration_s=entry.duration_s), damaged=True, bleeps=None)
    try:
        structure = _read(path := home.media / entry.files["structure"].name, path.stat().st_mtime_ns)
        return Loaded(annotations.added_to(structure, bleeped=bool(entry.checked)), bleeps=annotations.bleeps)
    except (FormatError, OSError) as error:
        log.warning("Jumps in %r go by the clock: %s", entry.title, error)
        return Loaded(Structure(duration_s=entry.duration_s), damaged=True, bleeps=annotations.bleeps)
