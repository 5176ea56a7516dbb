"""A better structure, from the library through rsync to a player that is running."""

import shutil
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest

from newscomm_device import box as loop
from newscomm_device.home import Home
from newscomm_device.player.shelf import Shelf
from newscomm_device.simulator.bench import on_the_bench
from newscomm_device.simulator.script import Clock, parse, perform
from newscomm_device.store.shelf import load_shelf
from newscomm_device.sync import exchange
from newscomm_device.sync.link import Link
from newscomm_server.delivery.dispatcher import deliver
from newscomm_server.library import media, transcripts
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority
from newscomm_server.stages import annotate
from newscomm_server.stages.workers.worker import do_next_job
from newscomm_server.words.transcript import Word
from newscomm_shared.annotations import ROLE, Annotations
from newscomm_shared.structure import Point, Span, Story, Structure, Turn
from tests.device.boxes import make_box, opus, recording, shelve
from tests.device.boxes import store as store_on_box
from tests.keeping.family import Family
from tests.server.stock import restructure, stock, store

BY_SOUND = Structure(duration_s=30, points=(Point(1, 0.3), Point(10, 0.9), Point(20, 0.3)))
BY_WORDS = Structure(
    duration_s=30,
    points=(Point(1, 0.3), Point(10, 0.3), Point(20, 0.9)),
    stories=(Story(0, 5, "Ferries sail"), Story(20, 25, "Turnips and Борщ")),
)


class PowerCut(BaseException):
    pass


class House:
    def __init__(self, family, library):
        self.family, self.library, self.box = family, library, Home(family.root / "car")
        self.fetched = []

    def publish(self, title, published=1000):
        stock(self.library, "news", "World", title, minutes=0.5, summary=False, published=published)
        media.attach(self.library, title, {"audio": store(self.library, opus(30), "opus")})
        restructure(self.library, title, BY_SOUND)
        transcripts.save(self.library, title, [Word(1, 2, "Ferries", "en")], [Turn(0, 30, "S1")])

    def improve(self):
        restructure(self.library, "noon", BY_WORDS)

    def annotate(self):
        deliver(self.library, "car")
        while self.library.value("SELECT 1 FROM jobs WHERE stage = 'mark' AND state = 'waiting'"):
            do_next_job(self.library, Priority.ANNOTATIONS, one_pass=True)

    def sync(self):
        deliver(self.library, "car")
        self.fetched.clear()
        self.family.sync()


class Drive:
    def __init__(self, bench):
        self.sound = []
        self.bench = replace(bench, record=self.sound.append)
        self.box, self.clock = bench.box, Clock(self.bench)

    def __call__(self, keys):
        return list(perform(self.bench, parse(keys), self.clock))[-1]


@contextmanager
def driving(home):
    with on_the_bench(home) as bench:
        yield Drive(bench)


@pytest.fixture
def house(tmp_path, monkeypatch):
    monkeypatch.setattr(exchange, "REPLAN_S", 0)
    family, fetch = Family(tmp_path), Link.fetch_media
    family.home.settings_file.write_text('voice = ""')  # Word lists need transcription to be on.
    with closing(Library(family.home)) as library:
        house = House(family, library)
        monkeypatch.setattr(Link, "fetch_media", lambda *a: (house.fetched.extend(a[1]), fetch(*a)))
        house.publish("noon")
        house.sync()
        yield house


def bleep(house, words="turnip,borshch", box="car"):
    house.family.admin("box", box, "--bleep-words", words)
    house.annotate()
    house.sync()


@pytest.mark.parametrize("words", [None, "--interests", "--bleep-words"])
@pytest.mark.parametrize("keys", ["wait:2.5", "wait:2.5 play"])
def test_it_takes_effect_and_not_one_sample_changes(house, tmp_path, keys, words):
    if words:
        house.family.admin("box", words, "swede")
        house.annotate()
        house.sync()
    with driving(Home(shutil.copytree(house.box.root, tmp_path / "twin"))) as undisturbed:
        expected = undisturbed(f"{keys} wait:1 wait:1")
    with driving(house.box) as drive:
        drive(keys)
        house.improve()
        house.sync()
        assert [name[-5:] for name in house.fetched] == [".json"]
        drive("wait:1")
        house.annotate()
        house.sync()
        assert drive("wait:1") == expected
        assert np.array_equal(drive.sound, undisturbed.sound)
        landed = drive("coarse-forward")
        assert (landed["position_s"], landed["lcd"][0]) == (20, "Turnips and     ")


@pytest.mark.parametrize("keys", ["coarse-forward", "coarse-forward coarse-forward", "drop"])
def test_undo_outlasts_it(house, keys):
    stock(house.library, "podcast", "Talk", "talk", minutes=0.5, summary=False)
    media.attach(house.library, "talk", {"audio": store(house.library, opus(30.1), "opus")})
    restructure(house.library, "talk", BY_SOUND)
    house.sync()
    with driving(house.box) as drive:
        drive(f"wait:1 {keys}")
        house.improve()
        house.family.admin("box", "--interests", "swede")
        house.annotate()
        house.sync()
        back = drive("wait:1 " + keys.replace("forward", "back"))
        assert (back["title"], back["position_s"]) == ("noon", 1)
        assert drive("coarse-forward")["position_s"] == 20


def test_a_heard_bulletin_stays_heard(house):
    with driving(house.box) as drive:
        before = drive("coarse-forward coarse-forward wait:1")
        take, drive.sound[:] = drive.box.state.take, []
        house.improve()
        house.sync()
        assert load_shelf(house.box).entries[0].files == house.family.toc().entries[0].files
        assert drive("wait:1") == before
        assert (drive.box.state.take, np.any(drive.sound)) == (take, False)
    house.sync()
    assert house.family.drive("wait:1")["playing"] is False


def test_a_key_that_comes_before_the_player_sees_the_shelf_finds_the_new_files(house):
    bleep(house, "swede")
    house.family.drive("drop")
    with driving(house.box) as drive:
        house.improve()
        house.annotate()
        house.sync()
        assert drive("previous coarse-forward")["position_s"] == 20
        assert drive.box.state.history.damaged == ()


@pytest.mark.parametrize(
    ("owner", "step"), [(Link, "fetch_media"), (exchange, "move_safely"), (Shelf, "save")]
)
def test_a_power_cut_after_any_step_leaves_one_structure_or_the_other(house, monkeypatch, owner, step):
    house.family.drive("wait:1")
    house.improve()
    carry_out = getattr(owner, step)

    def cut(*arguments):
        carry_out(*arguments)
        if step == "fetch_media":
            (part,) = house.box.transit.iterdir()
            part.write_bytes(bytes(40))
        if step != "save" or house.fetched:
            raise PowerCut

    with monkeypatch.context() as patch, pytest.raises(PowerCut):
        patch.setattr(owner, step, cut)
        house.sync()
    with driving(house.box) as drive:
        assert drive("wait:0")["position_s"] == 1
        assert drive("coarse-forward")["position_s"] == (20 if step == "save" else 10)
        house.sync()
        assert drive("wait:0 fine-back coarse-forward")["position_s"] == 20
    assert not any(name.endswith(".opus") for name in house.fetched)
    assert len(list(house.box.media.iterdir())) == 2


def test_one_that_replaces_the_first_during_its_fetch_arrives_in_the_same_sync(house, monkeypatch):
    house.publish("one", published=2000)
    restructure(house.library, "one", replace(BY_SOUND, points=()))
    fetch = Link.fetch_media

    def overtaken(*arguments):
        restructure(house.library, "one", BY_WORDS)
        deliver(house.library, "car")
        fetch(*arguments)

    monkeypatch.setattr(Link, "fetch_media", overtaken)
    house.sync()
    landed = house.family.drive("coarse-forward")
    assert (landed["title"], landed["position_s"]) == ("one", 20)


def test_a_bulletin_that_the_toc_no_longer_lists_plays_on_with_the_structure_that_it_has(house):
    with driving(house.box) as drive:
        drive("wait:1.5")
        drive.box._saver.settle()
        house.publish("one", published=2000)
        house.sync()
        take = drive("wait:1") and drive.box.state.take
        house.improve()
        restructure(house.library, "one", BY_WORDS)
        house.sync()
        assert [entry.id for entry in house.family.toc().entries] == ["one"]
        assert (drive("wait:1")["title"], drive.box.state.take) == ("noon", take)
        assert drive("next coarse-forward")["position_s"] == 20
        assert drive("next-part coarse-forward")["position_s"] == 10
        assert drive.box.state.history.damaged == ()


def test_a_listed_word_is_never_shown_and_nothing_is_held_back(house):
    bleep(house)
    with driving(house.box) as drive:
        house.improve()
        house.sync()
        early = drive("wait:1 coarse-forward")
        assert (early["position_s"], early["playing"], early["lcd"][0]) == (20, True, "World: noon     ")
        house.annotate()
        house.sync()
        assert drive("wait:4 coarse-back")["lcd"][0] == "bleep and bleep "


def test_annotations_are_made_again_if_a_summary_arrives_while_they_are_made(house, monkeypatch):
    bleep(house)
    house.improve()
    versions, answers = annotate._versions, iter([None, []])
    monkeypatch.setattr(
        annotate, "_versions", lambda *args: versions(*args) if next(answers, None) is None else []
    )
    house.annotate()
    house.sync()
    assert house.family.drive("coarse-forward")["lcd"][0] == "bleep and bleep "


def test_a_new_list_takes_a_headline_off_the_display(house):
    house.improve()
    house.sync()
    with driving(house.box) as drive:
        assert "Turnips" in drive("coarse-forward")["lcd"][0]
        bleep(house)
        assert drive("wait:0.2")["lcd"][0] == "World: noon     "
        assert drive("wait:4 coarse-back")["lcd"][0] == "bleep and bleep "


def test_annotations_that_were_made_for_another_box_are_redone_too(house):
    house.family.add_box("van")
    house.family.admin("box", "van", "--bleep-words", "turnip,borshch")
    deliver(house.library, "van")
    house.annotate()
    bleep(house)
    house.family.admin("box", "van", "--bleep-words", "swede")
    house.improve()
    house.annotate()
    house.sync()
    assert house.family.drive("coarse-forward")["lcd"][0] == "bleep and bleep "


@pytest.mark.parametrize("cause", ["begun", "unchecked", None])
def test_a_summary_that_is_cut_anew_waits_if_the_old_is_begun_or_it_is_unchecked(house, cause):
    def summarize(duration_s):
        audio = store(house.library, opus(duration_s), "opus")
        structure = store(house.library, Structure(duration_s=duration_s).to_bytes(), "json")
        media.attach_summary(house.library, "noon", audio, structure, duration_s)

    summarize(5)
    house.family.admin("source", "World", "--summaries", "always")
    bleep(house, "swede" * (cause == "unchecked"))
    if cause == "begun":
        house.family.drive("wait:1")
    summarize(6)
    for _ in range(2):
        house.sync()
        assert house.family.shelf()["Summary: noon"]["duration_s"] == (5 if cause else 6)


def test_a_very_long_recording_reads_it_at_the_next_jump(house, monkeypatch):
    monkeypatch.setattr(loop, "QUICK_TO_LOAD_S", 10)
    with driving(house.box) as drive:
        house.improve()
        house.sync()
        drive("wait:2")
        assert drive.box.state.structure.stories == ()
        assert drive("coarse-forward")["position_s"] == 20


def test_a_bleep_that_moves_is_obeyed_at_once_and_a_damaged_revision_changes_nothing(tmp_path):
    home = make_box(tmp_path)

    def revise(content):
        entry = recording(home, "One")
        files = entry.files | {ROLE: store_on_box(home, content, "json")}
        shelve(home, replace(entry, files=files, checked="list"), bleep_list="list")

    revise(Annotations().to_bytes())
    with driving(home) as drive:
        drive("wait:2 coarse-forward")
        for content in (Annotations(bleeps=(Span(15, 16),)).to_bytes(), b"{"):
            revise(content)
            assert drive("wait:1")["playing"]
            assert drive.box.renderer.wanted.bleeps == (Span(15, 16),)
        assert drive.box.state.history.damaged == ("One",)
        assert drive("fine-back")["position_s"] == 2
