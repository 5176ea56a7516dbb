"""Put an uploaded file into a watch folder, whole or not at all."""

import os
import shutil
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from newscomm_server.folders.layout import KINDS, is_litter_name
from newscomm_server.home import Home
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import flush

LARGEST_BYTES = 4 * 10**9
LONGEST_NAME_BYTES = 240


def save_upload(home: Home, parent: str, source: str, name: str, content: IO[bytes]) -> Path:
    """`parent` is radio, podcasts or books. An existing file is never replaced."""
    if parent not in KINDS:
        raise NewsCommError(f"choose one of {', '.join(KINDS)}")
    for part in filter(None, (source, name or ".")):
        if (
            part.startswith(".")
            or "/" in part
            or not part.isprintable()
            or len(os.fsencode(part)) > LONGEST_NAME_BYTES
        ):
            raise NewsCommError(
                f"{part!r:.80} cannot be used; give a short name with no slash or leading dot"
            )
    folder = home.incoming / parent / source
    if is_litter_name(source, name):
        raise NewsCommError(
            f"{name!r} would be ignored: its name or folder marks it as unfinished or not audio"
        )
    if not folder.resolve().is_relative_to(home.incoming.resolve()):
        raise NewsCommError(f"{folder} is a link to another place; choose another source")
    # The watcher ignores a name that starts with a dot.
    with NamedTemporaryFile(dir=home.incoming, prefix=".upload-") as draft:
        shutil.copyfileobj(content, draft)
        draft.flush()
        Path(draft.name).chmod(0o644)
        flush(Path(draft.name))
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / name
        for number in count(2):
            try:
                path.hardlink_to(draft.name)
                break
            except FileExistsError:
                path = folder / f"{Path(name).stem} ({number}){Path(name).suffix}"
    return path
