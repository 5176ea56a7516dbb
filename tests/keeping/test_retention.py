import numpy as np
import pytest

from newscomm_device.home import Home as BoxHome
from newscomm_device.store.notes import save_note
from newscomm_server.delivery import plan
from newscomm_server.delivery.dispatcher import Dispatcher
from newscomm_server.home import Home
from newscomm_server.library.database import Library
from tests.keeping.family import wav
from tests.server.feeds.publisher import item, rss

TINY = "library_gb = 0.000001\n"


def cleared(family):
    return {title for title, one in family.scan().items() if one["state"] == "removed"}


@pytest.fixture
def few_ahead(family, monkeypatch):
    monkeypatch.setattr(plan, "FEWEST_AHEAD", 1)
    family.admin("box", "--hours-ahead", "0")


@pytest.mark.parametrize("change", ["nothing", "unsubscribe", "unlist"])
def test_an_episode_is_cleared_only_while_its_feed_offers_it(family, site, few_ahead, change):
    site.pages["/feed"] = rss(item(1), item(2))
    family.admin("feed", "add", f"{site.root}/feed")
    family.scan()
    if change == "unsubscribe":
        family.admin("feed", "remove", "Show")
    elif change == "unlist":
        site.pages["/feed"] = rss(item(1))
        family.scan()
    family.configure(TINY)
    assert cleared(family) == ({"Episode 2"} if change == "nothing" else set())


def test_a_folder_that_is_no_longer_watched_cannot_bring_a_part_back(family, few_ahead):
    (share := family.root / "Emma").mkdir()
    for part in (1, 2):
        (share / f"Emma {part}.wav").write_bytes(wav(part))
    family.configure(f'[[watch]]\npath = "{share}"\nkind = "book"')
    family.scan()
    family.configure(TINY)
    assert cleared(family) == set()


def test_why_stops_promising_a_part_whose_original_has_gone_since(family, few_ahead):
    paths = [family.drop(f"books/Emma/Part {part}.wav", part) for part in (1, 2, 3)]
    family.scan()
    family.configure(TINY)
    assert cleared(family) == {"Part 2", "Part 3"}
    paths[1].unlink()
    family.exchange()
    assert "no longer has it" in family.admin("why", "Part 2")
    family.drive("wait:5")
    assert family.exchange() == ["Part 3"]
    family.drop("books/Emma/Part 2.wav", 2)
    assert "Part 2" in family.scan()
    assert "no longer" not in family.admin("why", "Part 2")


def test_audio_with_a_bookmark_or_a_note_is_never_cleared(family, clock):
    for seed, name in enumerate(["1 Marked", "2 Noted", "3 Plain"], 1):
        family.drop(f"podcasts/Talk/{name}.wav", seed)
    family.exchange()
    save_note(BoxHome(family.root / "car"), np.arange(1600) % 50, 16_000, family.shelf()["2 Noted"]["id"], 1)
    family.drive("mark wait:14")
    assert family.exchange() == []
    family.configure(TINY)
    clock(40)
    assert cleared(family) == {"3 Plain"}


def test_a_limit_that_is_too_small_prepares_a_part_again_only_once(family, monkeypatch):
    for part in (1, 2):
        family.drop(f"books/Emma/Part {part}.wav", wav(part, 8))
    family.scan()
    # The box has room for the second part as it is guessed to be, but not as it is.
    size = sum(file.size for file in family.toc().entries[0].files.values())
    monkeypatch.setattr(plan._Planner, "budget_bytes", lambda _: size + 1000)
    monkeypatch.setattr(plan, "BYTES_A_SECOND", 100)
    family.configure(TINY)
    imports = []
    for _ in range(5):
        family.scan()
        imports += family.sql("SELECT max(id) FROM jobs WHERE stage = 'take'")
    assert len(set(imports)) <= 2


def test_a_running_server_clears_what_a_box_has_just_finished(family, clock):
    family.drop("podcasts/Talk/One.wav", 1)
    family.configure(TINY)
    family.exchange()
    with Library(Home(family.home.root)) as library:
        dispatcher = Dispatcher(library)
        family.drive("drop")
        for minutes in range(0, 8, 2):
            clock(minutes / 1440)
            dispatcher.tend()
            family.sync()
    assert family.sql("SELECT removed FROM recordings") == [("heard",)]
