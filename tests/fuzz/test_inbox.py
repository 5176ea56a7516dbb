"""Whatever a box sends, the server goes on planning and answering."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given
from hypothesis import strategies as st

from newscomm_server.delivery.boxes import add_box
from newscomm_server.delivery.dispatcher import Dispatcher
from newscomm_server.delivery.outbox import published_toc
from newscomm_server.home import Home
from newscomm_server.library.database import Library
from newscomm_server.web.app import create_app
from newscomm_shared.notes import Note, Notes
from newscomm_shared.structure import Span
from newscomm_shared.usage import Listening, Usage
from tests.fuzz.damage import changed
from tests.server.stock import stock

LISTENING = Listening(counter=2, position_s=7, heard=(Span(0, 7),), bookmarks_s=(3,))
NOTES = Notes((Note(flac="ZkxhQwAA", recording="One", position_s=5),))


@given(st.data())
def test_a_wrong_value_in_an_inbox_leaves_a_readable_toc_and_console(data):
    with TemporaryDirectory() as folder:
        home = Home(Path(folder))
        home.create()
        home.settings_file.write_text('voice = ""\nwhisper = ""\n')
        with Library(home, create=True) as library:
            library.run("PRAGMA synchronous = OFF")
            library.run("INSERT INTO pronunciations VALUES ('Emma', '[]')")
            inbox = add_box(library, "car") / "inbox"
            for title in ("One", "Two"):
                source_id = stock(library, "book", "Emma", title, kb=1)
            usage = Usage(
                recordings={"One": LISTENING, "Two-summary": LISTENING},
                library=library.value("SELECT id FROM library"),
                generation=1,
                holding=("One",),
                free_bytes=10**9,
            )
            (inbox / "usage.json").write_bytes(data.draw(changed(usage.to_bytes())))
            (inbox / "notes.json").write_bytes(data.draw(changed(NOTES.to_bytes())))
            Dispatcher(library).tend()
            assert published_toc(library, "car")
        console = create_app(home).test_client()
        for page in ("/", "/boxes/car", f"/sources/{source_id}", "/recordings/One", "/notes"):
            assert console.get(page).status_code == 200, page
