"""A library of 20,000 recordings and 20 boxes, made without analysis."""

import hashlib
import os
import random
import time
from pathlib import Path

from newscomm_server.delivery.boxes import add_box
from newscomm_server.delivery.dispatcher import Dispatcher
from newscomm_server.folders.layout import Sighting, walk, watch_folders
from newscomm_server.folders.notice import notice
from newscomm_server.home import Home
from newscomm_server.library import history
from newscomm_server.library.database import Library
from newscomm_server.library.integrity import seal
from newscomm_shared.usage import Listening

SOURCES, EACH, BOXES = {"radio": 40, "podcasts": 100, "books": 60}, 100, 20


def build(root: Path, *, shrink: int = 1, boxes: int = BOXES) -> Home:
    """`shrink` divides the numbers of sources and boxes."""
    home, chance = Home(root), random.Random(1)
    home.create()
    home.settings_file.write_text('voice = ""\nwhisper = ""\nlibrary_gb = 1000\nkeep_news_days = 1000\n')
    for kind, count in SOURCES.items():
        for source in range(max(count // shrink, 1)):
            (folder := home.incoming / kind / f"Programme {kind[0]}{source}").mkdir()
            for part in range(EACH):
                (folder / f"Part {part} of {kind[0]}{source}.mp3").touch()
    with Library(home, create=True) as library:
        for folder in watch_folders(home):
            notice(library, folder, Sighting(folder.path, dict(walk(folder.path))))
        with library.change():
            library.run("UPDATE jobs SET state = 'done'")
            for file_id, path, source_id in library.rows("SELECT id, path, source_id FROM files"):
                _add(library, file_id, Path(os.fsdecode(path)), source_id, chance.randrange(300, 3600))
            ids = [row[0] for row in library.run("SELECT id FROM recordings")]
            for box in (f"box{number}" for number in range(max(boxes // shrink, 1))):
                add_box(library, box)
                for counter, key in enumerate(chance.sample(ids, 3000 // shrink)):
                    history.save_listening(library, box, key, Listening(counter=counter, verdict="heard"))
            library.run("UPDATE boxes SET budget_mb = 4")
        Dispatcher(library).tend()
    return home


def _add(library: Library, file_id: int, path: Path, source_id: int, duration_s: int) -> None:
    key, place = f"{file_id:016x}", int(path.stem.split()[1])
    library.run(
        """INSERT INTO recordings (id, source_id, title, duration_s, published, added, name_key, place)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        *(
            key,
            source_id,
            path.stem,
            duration_s,
            time.time() - (EACH - place) * 3600,
            time.time(),
            path.stem,
            place,
        ),
    )
    library.run("UPDATE files SET recording_id = ? WHERE id = ?", key, file_id)
    # True to their names, and like the budget a thousandth of the real size.
    for role, suffix, size in (("audio", "opus", duration_s * 3), ("structure", "json", duration_s // 100)):
        content = f"{file_id} {role[0]}".encode().ljust(size)
        path = library.home.media / f"{hashlib.sha256(content).hexdigest()}.{suffix}"
        path.write_bytes(content)
        seal(path)
        library.run("INSERT INTO media VALUES (?, ?, ?, ?)", key, role, path.name, len(content))
