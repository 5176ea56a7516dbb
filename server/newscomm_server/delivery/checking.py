"""Verify a whole home, mend what can be mended at once, and queue the rest."""

import json
from collections.abc import Iterator
from pathlib import Path

from newscomm_server.delivery import mending, ssh_keys
from newscomm_server.library import media, notes
from newscomm_server.library.backup import latest_backup
from newscomm_server.library.boxes import box_names
from newscomm_server.library.database import Library
from newscomm_server.library.integrity import is_intact
from newscomm_server.library.recordings import recording_by_id
from newscomm_server.library.removal import REASONS, failed_to_return
from newscomm_shared.errors import NewsCommError


def check(library: Library) -> Iterator[str]:
    """Yield a sentence for each thing that was done or should be known."""
    home, backup = library.home, latest_backup(library)
    if fault := library.fault():
        folder = backup.root if backup else "FOLDER"
        raise NewsCommError(f"{home.database} is damaged ({fault}); run: newscomm server restore {folder}")
    home.make_folders()
    ssh_keys.refresh(home)
    names = box_names(library)
    for name in names:
        home.make_exchange(name)
    for folder in sorted(home.boxes.glob("*/")):
        if folder.name not in names:
            yield f"Box {folder.name} is not in this library; run `server add-box` or `remove-box` for it."
    for name in (
        sorted(ssh_keys.boxes_with_keys(backup) & set(names) - ssh_keys.boxes_with_keys(home))
        if backup
        else ()
    ):
        yield f"Box {name} has ssh keys in the backup but none here; `newscomm server add-box` gives it keys."

    files = media.stored_files(library)
    damaged = [file for file in files if not is_intact(home.media / file.name, file, thorough=True)]
    copies = [backup.media] if backup else []
    mended = sum(
        mending.mend_from(library, file, copies) or mending.is_usable(library, file, thorough=True)
        for file in damaged
    )
    found = f"{len(damaged)} were damaged or missing, and {mended} of those had a good copy"
    yield f"Checked {len(files)} media files; {found if damaged else 'all are whole'}."
    if strays := media.unknown_paths(library):
        megabytes = sum(path.stat().st_size for path in strays) / 1e6
        yield f"{len(strays)} files ({megabytes:.0f} MB) in {home.media} are not in the database; they stay."

    if backup:
        notes.copy_notes(backup, home, only=notes.damaged_files(library))
    if found_notes := notes.unknown_paths(library):
        for path in found_notes:
            _adopt_note(library, path, names[0] if len(names) == 1 else "a box")
        yield f"Found {len(found_notes)} voice notes that the database lacked."


def losses(library: Library) -> list[str]:
    """Return what could not be mended."""
    causes = media.under_repair(library) | dict.fromkeys(failed_to_return(library), REASONS["gone"])
    lost = [
        f"{recording.source}: {recording.title}: {cause}"
        for recording_id, cause in causes.items()
        if cause and (recording := recording_by_id(library, recording_id))
    ]
    return lost + [f"the voice note {name} is damaged or missing" for name in notes.damaged_files(library)]


def _adopt_note(library: Library, path: Path, box: str) -> None:
    """A note that came after the backup has its place in a tag."""
    import soundfile

    try:
        with soundfile.SoundFile(path) as file:
            place = json.loads(file.comment)
        entry_id, position_s = str(place["recording"]), float(place["position_s"])
        list_id = str(place.get("list_id", ""))
    except soundfile.SoundFileError, ValueError, LookupError, TypeError:
        entry_id, position_s, list_id = "", 0.0, ""
    notes.add_note(library, path.stem, box, entry_id, position_s, list_id)
