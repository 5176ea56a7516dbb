"""Linked recordings and files of links on the box, with the real rsync and an outbox laid out by hand."""

import hashlib
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from newscomm_device.store.shelf import load_shelf
from newscomm_device.sync.exchange import HEADROOM_BYTES, RESERVE_BYTES
from newscomm_shared.links import ROLE, Telling
from newscomm_shared.toc import MediaFile, Toc, files_in
from newscomm_shared.usage import Usage
from tests.device.test_sync import Pair, entry


class Linking(Pair):
    def offer_with(self, *names, linked=(), links=b"", **options):
        self.offer(*names, *linked, **options)
        toc = Toc.load(path := self.exchange / "outbox/toc.json")
        entries = toc.entries[: len(names)]
        if links:
            self.file = MediaFile(hashlib.sha256(links).hexdigest() + ".json", len(links))
            (self.media / self.file.name).write_bytes(links)
            entries = tuple(replace(one, files=one.files | {ROLE: self.file}) for one in entries)
        followed = tuple((Telling(name, 0, 5),) for name in linked)
        replace(toc, entries=entries, linked=toc.entries[len(names) :], followed=followed).save(path)

    def withhold(self, name):
        for file in entry(name).files.values():
            (self.media / file.name).unlink()

    def linked(self):
        shelf = load_shelf(self.home)
        assert {path.name for path in self.home.media.iterdir()} == {file.name for file in shelf.files}
        return [one.id for one in shelf.linked]

    def usage(self):
        return Usage.load(self.exchange / "inbox/usage.json")


@pytest.fixture
def pair(tmp_path):
    pair = Linking(tmp_path)
    pair.offer_with("news1", linked=["talk1"], links=b"first")
    assert (pair.sync(), pair.linked()) == (["news1"], ["talk1"])
    return pair


def test_a_recording_moves_in_and_out_of_the_queue_without_being_fetched_again(pair):
    for queue, linked in ((["talk1"], ["news1"]), (["news1"], ["talk1"])):
        pair.offer_with(*queue, linked=linked)
        pair.withhold("news1")
        pair.withhold("talk1")
        assert (pair.sync(), pair.linked()) == (queue, linked)
        assert pair.usage().holding == tuple(queue)
    pair.offer_with("news1")
    assert (pair.sync(), pair.linked()) == (["news1"], [])


def test_one_that_does_not_arrive_fails_no_sync_and_is_not_offered(pair):
    pair.offer_with("news2", linked=["talk2", "talk1"])
    pair.withhold("talk2")
    assert (pair.sync(), pair.linked()) == (["news2"], ["talk1"])
    assert load_shelf(pair.home).followed == ((Telling("talk1", 0, 5),),)
    assert entry("talk2").files["audio"].name in pair.usage().arrived_damaged


def test_no_recording_waits_for_its_links_and_the_old_ones_serve_meanwhile(pair):
    first = pair.file
    pair.offer_with("news1", "part1", links=b"second")
    (pair.media / pair.file.name).unlink()
    assert pair.sync() == ["news1", "part1"]
    assert [one.files.get(ROLE) for one in load_shelf(pair.home).entries] == [first, None]
    pair.offer_with("news1", "part1", links=b"second")
    pair.sync()
    assert [one.files[ROLE] for one in load_shelf(pair.home).entries] == [pair.file] * 2


def test_one_that_is_playing_stays_and_another_library_changes_none(pair, monkeypatch):
    pair.offer_with("news1", linked=["talk2"], library="theirs")
    pair.sync()
    assert pair.linked() == ["talk1"]
    monkeypatch.setattr(type(pair.home), "playing_now", lambda _: ["talk1"])
    pair.offer_with("news1")
    pair.sync()
    assert pair.linked() == ["talk1"]


def test_they_give_way_on_a_full_card_and_never_fill_it(pair, monkeypatch):
    def used():
        return sum(path.stat().st_size for path in pair.home.media.iterdir())

    size = RESERVE_BYTES + used() + 1000
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=size - used()))
    pair.sync()
    assert pair.usage().free_bytes == 1000 + sum(file.size for file in files_in([entry("talk1")]))
    pair.offer_with("news1", "part1", linked=["talk1"])
    assert (pair.sync(), pair.linked()) == (["news1", "part1"], [])
    size += HEADROOM_BYTES
    pair.sync()
    assert not pair.linked()
    size += 100_000
    pair.sync()
    assert pair.linked() == ["talk1"]
