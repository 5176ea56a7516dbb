"""Lay out a box's outbox, so that it is whole at every instant and needs no daemon to be fetched."""

from contextlib import suppress
from dataclasses import replace

from newscomm_server.library.database import Library
from newscomm_server.manager import history
from newscomm_server.manager.announce import spoken
from newscomm_server.manager.plan import plan
from newscomm_shared.errors import FormatError
from newscomm_shared.files import flush, sole_use
from newscomm_shared.prompts import PROMPTS
from newscomm_shared.toc import MEDIA, OUTBOX, TOC_FILE, Toc


def lay_out(library: Library, box: str) -> None:
    outbox = library.home.boxes / box / OUTBOX
    (outbox / MEDIA).mkdir(parents=True, exist_ok=True)
    with sole_use(outbox):
        entries = plan(library, box)
        toc = Toc(
            library=library.value("SELECT id FROM library"),
            generation=library.value("SELECT generation FROM boxes WHERE name = ?", box),
            entries=entries,
            prompts={name: file for name, text in PROMPTS.items() if (file := spoken(library, text))},
            usage=history.listenings(library, box, (entry.id for entry in entries)),
            counter=history.highest_counter(library, box),
        )
        wanted = {file.name for file in toc.files}
        present = {path.name for path in (outbox / MEDIA).iterdir()}
        for name in wanted - present:
            (outbox / MEDIA / name).hardlink_to(library.home.media / name)

        published = None
        with suppress(FileNotFoundError, FormatError):
            published = Toc.load(outbox / TOC_FILE)
        if toc != published:
            flush(outbox / MEDIA)
            query = "UPDATE boxes SET generation = generation + 1 WHERE name = ? RETURNING generation"
            replace(toc, generation=library.value(query, box)).save(outbox / TOC_FILE)
        for name in present - wanted:
            (outbox / MEDIA / name).unlink()
