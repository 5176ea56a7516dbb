"""Follow chapters that arrive or change after their audio, in a cue sheet or a tag."""

from contextlib import suppress

from newscomm_server.audio.cue_sheets import CueError, chapters_for, read_sheet
from newscomm_server.audio.decode import AudioError, read_chapters
from newscomm_server.library import jobs, media, originals
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.originals import Original
from newscomm_server.library.recordings import recording_by_id
from newscomm_shared.errors import FormatError
from newscomm_shared.structure import Chapter, Structure


def chapters_of_originals(library: Library, recording_id: str) -> tuple[Chapter, ...]:
    """Return those of the first original that has any."""
    if recording := recording_by_id(library, recording_id):
        for file in originals.present_originals(library, recording_id):
            with suppress(AudioError, OSError):
                if chapters := read_chapters(file.path, recording.duration_s):
                    return chapters
    return ()


def follow_chapters(library: Library, recording_id: str) -> None:
    """Have the jumps graded again if the chapters differ. Deleting a sheet removes nothing."""
    stored = media.files_of(library, recording_id).get("structure")
    if stored and (chapters := chapters_of_originals(library, recording_id)):
        with suppress(FormatError, OSError):  # Mending a structure reads its chapters anyway.
            if chapters != Structure.load(library.home.media / stored.name).chapters:
                jobs.enqueue(library, Stage.ANALYZE, recording_id, Priority.SERIES)


def import_sheet(library: Library, sheet: Original) -> None:
    """Audio that is still to be imported finds its sheet by itself."""
    try:
        tracks = read_sheet(sheet.path)
    except CueError as error:
        raise AudioError(str(error)) from None
    for file in originals.in_folder(library, sheet.path.parent):
        if file.recording_id and chapters_for(file.path, sheet.path, tracks):
            follow_chapters(library, file.recording_id)
