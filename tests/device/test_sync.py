"""The box's side of an exchange, with the real rsync and an outbox laid out by hand."""

import hashlib
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscomm_device.home import Home
from newscomm_device.player.history import History
from newscomm_device.player.shelf import Shelf
from newscomm_device.settings import SyncSettings
from newscomm_device.store.shelf import load_shelf
from newscomm_device.store.sync_status import load_status
from newscomm_device.sync.exchange import sync
from newscomm_device.sync.shelving import batches, is_whole, last_copies, reshelve
from newscomm_shared.errors import NewerFormatError, NewsCommError
from newscomm_shared.toc import Entry, MediaFile, Toc
from newscomm_shared.usage import Listening, Usage


def content_of(name, role):
    return f"{name} {role} ".encode() * 1000


def entry(name):
    files = {}
    for role in ("audio", "structure"):
        content = content_of(name, role)
        files[role] = MediaFile(hashlib.sha256(content).hexdigest() + ".bin", len(content))
    kind = "updatable" if name.startswith("news") else "series"
    return Entry(id=name, source=kind, kind=kind, title=name, duration_s=9, files=files)


class Pair:
    def __init__(self, tmp_path):
        self.exchange, self.home = tmp_path / "it's a box", Home(tmp_path / "my box")
        self.media, self.generation = self.exchange / "outbox" / "media", 0
        for folder in (self.media, self.exchange / "inbox", self.home.root):
            folder.mkdir(parents=True)

    def offer(self, *names, library="ours", generation=None, counter=0):
        self.generation += 1
        for name in names:
            for role, file in entry(name).files.items():
                (self.media / file.name).write_bytes(content_of(name, role))
        toc = Toc(library=library, generation=generation or self.generation, entries=tuple(map(entry, names)))
        replace(toc, counter=counter).save(self.exchange / "outbox" / "toc.json")

    def sync(self, **options):
        sync(self.home, SyncSettings(server=str(self.exchange)), **options)
        return self.shelved()

    def shelved(self):
        return [one.id for one in load_shelf(self.home).entries]


@pytest.fixture
def pair(tmp_path):
    pair = Pair(tmp_path)
    pair.offer("news1", "part1")
    assert pair.sync() == ["news1", "part1"]
    return pair


def test_usage_goes_up_with_what_the_box_holds(pair):
    for position_s in (11, 22):  # Equal in size, within a second.
        Usage(recordings={"part1": Listening(position_s=position_s)}).save(pair.home.usage)
        pair.sync()
    usage = Usage.load(pair.exchange / "inbox" / "usage.json")
    assert usage.recordings["part1"].position_s == 22
    assert usage.holding == ("news1", "part1")


def test_what_the_toc_leaves_out_is_deleted(pair):
    pair.offer("news2")
    assert pair.sync() == ["news2"]
    assert len(list(pair.home.media.iterdir())) == 2


def test_the_old_bulletin_stays_until_the_new_one_is_intact(pair):
    pair.offer("news2", "part2")
    audio = pair.media / entry("news2").files["audio"].name
    audio.write_bytes(audio.read_bytes().upper())
    with pytest.raises(NewsCommError, match="did not arrive whole"):
        pair.sync()
    assert pair.shelved() == ["news1", "part2"]
    pair.offer("news2", "part2")
    assert pair.sync() == ["news2", "part2"]


@pytest.mark.parametrize("begun", [content_of("part2", "audio")[:500], bytes(500), bytes(50_000)], ids=len)
def test_a_cut_off_file_is_completed_or_replaced(pair, begun):
    pair.offer("part2")
    (pair.home.transit / entry("part2").files["audio"].name).write_bytes(begun)
    assert pair.sync() == ["part2"]


def test_what_is_playing_stays_until_the_player_stops(pair):
    pair.offer("news2")
    pair.home.playing.write_text("news1")
    with pair.home.player_running():
        assert pair.sync() == ["news2", "news1"]
    assert pair.sync() == ["news2"]


@pytest.mark.parametrize("toc", [{"library": "theirs"}, {"generation": -1}])
def test_a_foreign_or_older_toc_adds_but_never_removes(pair, toc):
    pair.offer("part2", **toc)
    assert pair.sync() == ["part2", "news1", "part1"]
    assert pair.sync() == ["part2", "news1", "part1"]


def test_an_adopted_library_may_remove(pair):
    pair.offer("part2", library="theirs")
    assert pair.sync(adopt=True) == ["part2"]


def test_a_newer_toc_or_a_missing_server_changes_nothing(pair):
    toc = pair.exchange / "outbox" / "toc.json"
    toc.write_text('{"format": "newscomm-toc", "version": 2}')
    with pytest.raises(NewerFormatError):
        pair.sync()
    pair.exchange.rename(pair.exchange.with_name("away"))
    with pytest.raises(NewsCommError, match="cannot sync"):
        pair.sync()
    assert pair.shelved() == ["news1", "part1"]
    assert load_status(pair.home).state == "failed"


def test_a_damaged_shelf_is_rebuilt_from_the_files_on_the_card(pair):
    pair.home.shelf.write_text("{")
    for file in pair.media.iterdir():
        file.unlink()
    assert pair.sync() == ["news1", "part1"]


def test_news_comes_first_and_alone():
    toc = Toc(library="", generation=1, entries=tuple(map(entry, ["part1", "part2", "news1"])))
    assert [[one.id for one in batch] for batch in batches(toc, set())] == [["news1"], ["part1", "part2"]]


@pytest.mark.parametrize(
    ("ours", "theirs", "programmes", "is_replaced"),
    [
        ("a", "b", ("a", "b"), False),
        ("a", "a", ("a", "b"), True),
        ("a", "b", ("b",), True),  # A restored server has given the source another id.
        ("", "", (), True),  # An older server.
        ("", "b", ("b",), True),
    ],
)
def test_a_bulletin_gives_way_to_its_own_source_and_not_to_a_namesake(ours, theirs, programmes, is_replaced):
    old, new = replace(entry("news1"), source_id=ours), replace(entry("news2"), source_id=theirs, published=1)
    shelf = Shelf(library="ours", generation=1, entries=(old,))
    toc = Toc(library="ours", generation=2, entries=(new,), programmes=programmes, dismissed=())
    assert last_copies(shelf, toc, History()) == (set() if is_replaced else {"news1"})
    held = {file.name for file in old.files.values()}
    assert reshelve(shelf, toc, held, set()).entries == ((old,) if is_replaced else ())


names = st.lists(st.sampled_from(["news1", "news2", "part1", "part2", "part3"]), unique=True)


@given(names, names, names, st.sampled_from(["ours", "theirs"]), st.integers(4, 6))
def test_a_shelf_lists_only_whole_recordings_and_loses_only_what_it_must(
    old, new, arrived, library, generation
):
    shelf = Shelf(library="ours", generation=5, entries=tuple(map(entry, old)))
    toc = Toc(library=library, generation=generation, entries=tuple(map(entry, new)))
    held = {file.name for name in old + arrived for file in entry(name).files.values()}

    after = reshelve(shelf, toc, held, {"part1"})

    ids = {one.id for one in after.entries}
    assert all(is_whole(one, held) for one in after.entries)
    assert ids >= set(new) & set(old + arrived) | set(old) & {"part1"}
    if library == "theirs" or generation < 5:
        assert ids >= set(old)
    if any("news" in name for name in old) and any("news" in name for name in new):
        assert any("news" in name for name in ids)
    assert replace(reshelve(after, toc, held, {"part1"}), entries=()) == replace(after, entries=())


def test_a_recording_that_would_not_play_is_fetched_again(pair):
    audio = pair.home.media / entry("part1").files["audio"].name
    audio.write_bytes(audio.read_bytes().upper())
    Usage(damaged=("part1",)).save(pair.home.usage)
    assert pair.sync() == ["news1", "part1"]
    assert audio.read_bytes() == content_of("part1", "audio")


@pytest.mark.parametrize(
    ("name", "listening", "stays"),
    [
        ("news1", {"kept": True}, True),
        ("part1", {"position_s": 3}, True),
        ("news1", {"position_s": 3}, False),
        ("part1", {"position_s": 3, "verdict": "heard"}, False),
    ],
)
def test_a_stale_toc_cannot_delete_what_was_since_kept_or_begun(pair, name, listening, stays):
    Usage(recordings={name: Listening(counter=7, **listening)}).save(pair.home.usage)
    pair.offer("news2", counter=6)
    assert pair.sync() == ["news2"] + [name] * stays
    pair.offer("news2", counter=7)
    assert pair.sync() == ["news2"]


def test_a_keep_on_a_rewound_card_is_not_lost(pair):
    Usage(recordings={"news1": Listening(counter=2, kept=True)}).save(pair.home.usage)
    pair.offer("news2", counter=50)
    assert pair.sync() == ["news2", "news1"]


def test_the_servers_answer_to_new_usage_comes_in_the_same_sync(pair, monkeypatch):
    Usage(recordings={"part1": Listening(counter=1, verdict="heard")}).save(pair.home.usage)
    # The server plans while the box waits for it.
    clock = SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: pair.offer("part2", counter=1))
    monkeypatch.setattr("newscomm_device.sync.exchange.time", clock)
    assert pair.sync() == ["part2"]
