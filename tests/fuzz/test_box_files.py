"""Whatever a box is sent or finds on its card, the player goes on."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given
from hypothesis import strategies as st

from newscomm_device.player.history import ChosenSpeed, History
from newscomm_device.player.messages import Key
from newscomm_shared.annotations import Annotations
from newscomm_shared.repeats import Repeat, Repeats
from newscomm_shared.structure import Point, Span, Structure
from newscomm_shared.usage import Listening
from tests.device.boxes import make_box, recording, shelve, simulate, store
from tests.fuzz.damage import changed

SPANS = (Span(0.1, 1.5), Span(6, 12))
LISTENING = Listening(counter=2, position_s=7, heard=SPANS, bookmarks_s=(3,))
DOCUMENTS = {
    "structure": Structure(duration_s=20, points=(Point(3, 0.3), Point(10, 0.9)), silences=SPANS),
    "marks": Annotations(bleeps=SPANS, mentions_s={"ferry": (4.0,)}),
    "repeats": Repeats(passages=(Repeat(3, 12, "0" * 16, 1),)),
}
KEYS = st.lists(st.sampled_from([*Key, "wait:0.3"]), min_size=4, max_size=8)


@given(st.sampled_from([*DOCUMENTS, "shelf", "usage"]), KEYS, st.data())
def test_the_player_survives_a_wrong_value_in_any_file(spoilt, keys, data):
    with TemporaryDirectory() as folder:
        home = make_box(Path(folder))
        files = {role: document.to_bytes() for role, document in DOCUMENTS.items()}
        if spoilt in files:
            files[spoilt] = data.draw(changed(files[spoilt]))
        stored = {role: store(home, content, "json") for role, content in files.items()}
        choices = {"shorten_pauses": True, "skip_repeats": True, "heard_elsewhere": SPANS}
        entries = (recording(home, "One", kind="updatable"), recording(home, "Two"))
        shelve(
            home,
            *(replace(entry, files=entry.files | stored, **choices) for entry in entries),
            usage={"Two": LISTENING},
            counter=2,
        )
        speeds = {"Radio": ChosenSpeed(1.5, 1)}
        History(recordings={"One": LISTENING}, counter=2, playing="One", speeds=speeds).save(home.usage)
        if path := {"shelf": home.shelf, "usage": home.usage}.get(spoilt):
            path.write_bytes(data.draw(changed(path.read_bytes())))

        for shown in simulate(home, " ".join(["wait:0.3", *keys, "wait:0.3"])):
            assert shown["position_s"] >= 0
            assert [len(row) for row in shown["lcd"]] == [16, 16]
