"""Fill a library without analysing anything. The manager reads only sizes and lengths."""

import hashlib
import time

from newscomm_server.library import jobs, media, recordings
from newscomm_server.library.recordings import Description
from newscomm_server.library.sources import NewSource, ensure_source
from newscomm_shared.structure import Structure
from newscomm_shared.toc import MediaFile


def _file(library, seed, size):
    content = seed.encode().ljust(size)
    file = MediaFile(f"{hashlib.sha256(content).hexdigest()}.opus", len(content))
    (library.home.media / file.name).write_bytes(content)
    return file


def stock(library, kind, source, title, *, minutes=60, kb=100, summary=True, published=None):
    """Add a recording, whose id is its title."""
    source_id = ensure_source(library, NewSource(f"{kind}/{source}", source, kind))
    count = library.value("SELECT count(*) FROM recordings WHERE source_id = ?", source_id)
    description = Description(source_id=source_id, title=title, name_key=f"{count:06}", track_key=None)
    recordings.add_recording(
        library, title, description, duration_s=minutes * 60, published=published or time.time()
    )
    sizes = {"audio": kb * 1000, "structure": 0} | (
        {"summary-audio": kb * 100, "summary-structure": 0} if summary else {}
    )
    media.attach(
        library, title, {role: _file(library, f"{title} {role}", size) for role, size in sizes.items()}
    )
    library.run("UPDATE recordings SET summary_s = ? WHERE id = ?", minutes * 6 if summary else None, title)
    return source_id


def store(library, content, suffix):
    (draft := library.home.root / f"draft.{suffix}").write_bytes(content)
    return media.store(library, draft)


def restructure(library, recording_id, structure):
    """Give a recording another structure, as finding its stories does."""
    media.attach(library, recording_id, {"structure": store(library, structure.to_bytes(), "json")})
    jobs.redo_annotations(library, recording_id)


def structure_of(library, recording_id):
    return Structure.load(library.home.media / media.files_of(library, recording_id)["structure"].name)
