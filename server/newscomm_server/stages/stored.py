"""How a stage reads what an earlier one stored."""

from pathlib import Path

from newscomm_server.delivery.mending import is_usable
from newscomm_server.library.database import Library
from newscomm_server.stages.workers.task import Refused
from newscomm_shared.toc import MediaFile


def stored_path(library: Library, file: MediaFile) -> Path:
    """If the file is damaged, the job is refused until it has been mended."""
    if not is_usable(library, file, thorough=True):
        raise Refused("the stored recording is damaged")
    return library.home.media / file.name
