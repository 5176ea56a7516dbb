"""Find stored files that are missing or damaged, and see that they are mended."""

import logging
from collections.abc import Iterable
from pathlib import Path

from newscomm_server.library import jobs, media, speech
from newscomm_server.library.database import Library
from newscomm_server.library.integrity import copy_if_intact, is_intact
from newscomm_server.library.jobs import Priority, Stage
from newscomm_shared import repeats
from newscomm_shared.files import flush
from newscomm_shared.toc import MEDIA, OUTBOX, MediaFile

log = logging.getLogger(__name__)


def is_usable(library: Library, file: MediaFile, *, thorough: bool = False) -> bool:
    """Check a file, and mend it from an outbox if need be. Failing that, queue what will make it again."""
    home = library.home
    if is_intact(path := home.media / file.name, file, thorough=thorough):
        return True
    if mend_from(library, file, home.boxes.glob(f"*/{OUTBOX}/{MEDIA}")):
        return True
    users = media.users_of(library, file)
    if path.exists():  # Out of the way, so that it is not hashed again. Most of it may still play.
        home.damaged.mkdir(exist_ok=True)
        path.replace(home.damaged / file.name)
    with library.transaction():
        speech.forget(library, file)
        for recording_id, role in users:
            _make_again(library, recording_id, role)
    return False


def mend_from(library: Library, file: MediaFile, folders: Iterable[Path]) -> bool:
    if not any(copy_if_intact(file, folder, library.home.media) for folder in folders):
        return False
    flush(library.home.media)
    (library.home.damaged / file.name).unlink(missing_ok=True)
    log.warning("Mended %s from a good copy", file.name)
    with library.change():  # Outboxes must link to the new copy.
        for recording_id, _ in media.users_of(library, file):
            jobs.retry_for(library, recording_id)
    return True


def _make_again(library: Library, recording_id: str, role: str) -> None:
    if role in media.ESSENTIAL:
        if not jobs.is_under_way(library, Stage.MEND, recording_id):
            with library.change():
                jobs.enqueue(library, Stage.MEND, recording_id, Priority.EXTRAS, rank=-1)
    elif role in media.SUMMARY_ROLES:
        media.drop_summary(library, recording_id)
        jobs.enqueue(library, Stage.SUMMARIZE, recording_id, Priority.EXTRAS)
    else:  # Planning asks for annotations that it lacks.
        media.detach(library, recording_id, role)
        if role in (media.FINGERPRINT, repeats.ROLE):
            jobs.enqueue(library, Stage.FINGERPRINT, recording_id, Priority.EXTRAS)
