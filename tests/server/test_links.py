"""Links, old news and followed stories, from a library to a TOC. Their subjects are made up."""

import time
import zlib

import numpy as np
import pytest

from newscomm_device.home import Home
from newscomm_device.settings import SyncSettings
from newscomm_device.store.shelf import load_shelf
from newscomm_device.sync.exchange import sync
from newscomm_server.delivery import retention
from newscomm_server.delivery.dispatcher import deliver
from newscomm_server.delivery.preferences import set_box
from newscomm_server.delivery.why import why
from newscomm_server.library import jobs, removal, stories
from newscomm_server.library.boxes import find_box, save_sync
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.recordings import recording_by_id
from newscomm_server.library.sources import find_source, set_source
from newscomm_server.library.stories import SUBJECT_TYPE, NewStory
from newscomm_server.models import ModelError
from newscomm_server.stages import linking
from newscomm_server.stages.workers.worker import do_next_job
from newscomm_shared.links import ROLE, Links
from newscomm_shared.usage import Listening, Usage
from tests.running import newscomm
from tests.server.stock import stock

FIRE = "A fire has destroyed a paper mill in Tampere.\nThe police say that {} workers were hurt."
STRIKE = "Dock workers in Rotterdam have begun a strike over pay.\nAbout {} ships are waiting at sea."
HOUR, DAY = 3600, 86400
FIRST = ((0, 60),)


def subject_of(text):
    vector = np.random.default_rng(zlib.crc32(text[:20].encode())).normal(size=384)
    return (vector / np.linalg.norm(vector)).astype(SUBJECT_TYPE).tobytes()


class World:
    def __init__(self, server):
        self.server, self.library, self.counter = server, server.library, 0

    def tell(self, title, *texts, ago=0, kind="news", source="Radio", each_s=60, link=True, **options):
        minutes = max(len(texts), 2) * each_s / 60
        stock(self.library, kind, source, title, minutes=minutes, published=time.time() - ago, **options)
        self.find(title, *texts, each_s=each_s, link=link)

    def find(self, title, *texts, each_s=60, link=True):
        rows = [
            NewStory(n * each_s, n * each_s + 5, (n + 1) * each_s, text[:20], text, subject_of(text))
            for n, text in enumerate(texts)
        ]
        stories.save_stories(self.library, title, rows)
        if link:
            linking.link(self.library, title)

    def report(self, title=None, holding=(), **listening):
        self.counter += 1
        recordings = {title: Listening(counter=self.counter, **listening)} if title else {}
        usage = Usage(recordings=recordings, holding=holding, card="card")
        usage.save(self.server.home.boxes / "car/inbox/usage.json")
        deliver(self.library, "car")

    def toc(self):
        deliver(self.library, "car")
        while do_next_job(self.library, Priority.NEWS_STORIES, one_pass=True):
            deliver(self.library, "car")
        return self.server.toc()

    def links(self, title):
        file = next(one for one in self.toc().entries if one.id == title).files.get(ROLE)
        return Links.load(self.server.home.boxes / "car/outbox/media" / file.name).stories if file else ()

    def more(self, title):
        return [one.recording for story in self.links(title) for one in story.more]

    def told(self, title):
        return [story.start_s for story in self.links(title) if story.told]

    def followed(self):
        return [one.recording for chain in self.toc().followed for one in chain]

    def linked(self):
        return sorted(one.id for one in self.toc().linked)


@pytest.fixture
def world(server):
    return World(server)


@pytest.fixture
def later(monkeypatch):
    now = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: now() + days * DAY)


def test_a_story_told_every_hour_has_few_links_and_keeps_its_podcast_but_no_book(world):
    world.tell("talk", FIRE.format(2), kind="podcast", source="Talk", ago=9 * DAY, each_s=600)
    world.tell("novel", FIRE.format(2), kind="book", source="Novel", each_s=900)
    for hour in range(70, 0, -1):
        world.tell(f"n{hour}", FIRE.format(2), STRIKE.format(40), ago=hour * HOUR)
    assert world.library.value("SELECT count(*) FROM links") <= 2 * 141 * linking.MOST_LINKS
    fire = stories.stories_of(world.library, "n1")[0]
    others = [one for one, _ in stories.links_of(world.library, [fire.id])[fire.id]]
    assert {"n2", "talk"} <= {one.recording_id for one in others}
    assert all(one.start_s == 0 and one.kind != "book" for one in others)


def test_more_is_a_longer_treatment_first_and_nothing_that_is_heard_or_the_same(world):
    world.tell("talk", FIRE.format(2), kind="podcast", source="Talk", ago=DAY, each_s=600)
    for hour, hurt in ((4, 1), (3, 2), (2, 5), (1, 5)):
        world.tell(f"n{hour}", FIRE.format(hurt), ago=hour * HOUR)
    assert world.more("n1") == ["talk", "n3", "n4"]
    assert world.more("talk") == ["n1", "n2", "n4"]
    assert world.linked() == ["n2", "n3", "n4"]
    assert world.toc().generation == world.toc().generation

    world.report("n3", heard=FIRST)
    removal.remove(world.library, "talk", "hand")
    assert world.more("n1") == world.linked() == ["n4"]
    world.report("n4", verdict="dropped")
    assert not world.links("n1")
    outbox = world.server.home.boxes / "car/outbox/media"
    assert {path.name for path in outbox.iterdir()} == {file.name for file in world.toc().files}


def test_a_visit_does_not_begin_an_episode_nor_undo_its_verdict(world):
    for number in range(1, 6):
        world.tell(
            f"talk{number}", *[FIRE.format(2)] * (number == 5), kind="podcast", source="Talk", each_s=900
        )
    world.tell("news", FIRE.format(2))
    set_box(world.library, "car", hours_ahead=1)
    queue = [one.id for one in world.toc().entries]
    world.report("talk5", heard=((0, 100),))
    assert ([one.id for one in world.toc().entries], world.linked()) == (queue, ["talk5"])
    (answer,) = why(world.library, "talk5", [find_box(world.library, "car")])
    assert "only for a linked story" in answer and "enough ahead" in answer
    world.report("talk5", verdict="heard")
    assert world.toc().usage["talk5"].verdict == "heard"  # The box's next visit goes on from this.


def test_linked_recordings_take_a_tenth_of_the_budget_and_none_of_the_queues_room(world):
    set_box(world.library, "car", budget_mb=1)
    for hour in (4, 3, 2, 1):
        world.tell(f"n{hour}", FIRE.format(hour), ago=hour * HOUR, kb=40)
    assert world.more("n1") == world.linked() == ["n2", "n3"]
    world.tell("talk", kind="podcast", source="Talk", kb=950)
    assert ([one.id for one in world.toc().entries], world.linked()) == (["n1", "talk"], [])


def test_a_summary_has_no_links_and_none_lead_into_it(world):
    world.tell("talk", FIRE.format(2), kind="podcast", source="Talk", each_s=600)
    world.tell("news", FIRE.format(3))
    set_source(world.library, find_source(world.library, "Talk").id, summaries="always")
    assert world.more("news") == world.linked() == ["talk"]
    assert not world.links("talk-summary")


def test_a_story_stays_old_news_through_bulletins_that_shortened_it_until_a_fact_changes(world):
    world.tell("n0", FIRE.format(2), STRIKE.format(40), ago=20 * HOUR)
    world.report("n0", heard=FIRST)
    for hour in range(1, 15):
        world.tell(f"n{hour}", FIRE.format(2), STRIKE.format(40), ago=(20 - hour) * HOUR)
        world.report(f"n{hour}", heard=((0, 5),))
    removal.remove(world.library, "n0", "old")
    assert world.told("n14") == [0]
    world.tell("n15", FIRE.format(7))
    assert not world.told("n15")


def test_what_the_box_may_have_heard_since_its_last_sync_is_left_for_it_to_judge(world):
    world.tell("early", FIRE.format(2), STRIKE.format(40), ago=HOUR)
    world.report(holding=("early",))
    world.tell("late", STRIKE.format(65), FIRE.format(2))
    assert [(one.told, one.told_by) for one in world.links("late")] == [
        (False, ()),
        (False, (("early", 0, 60),)),
    ]


@pytest.mark.parametrize("cause", ["shared", "repeats", "podcast"])
def test_nothing_is_shortened_where_repeats_are_not_skipped(world, cause):
    world.tell("early", FIRE.format(2), ago=HOUR)
    world.tell("late", FIRE.format(2))
    world.report("early", heard=FIRST)
    assert world.told("late")
    radio = find_source(world.library, "Radio").id
    set_box(world.library, "car", shared=cause == "shared")
    set_source(world.library, radio, repeats="play" if cause == "repeats" else None)
    set_source(world.library, radio, kind="podcast" if cause == "podcast" else None)
    assert not any(one.told or one.told_by for one in world.links("late"))


def test_following_brings_the_latest_and_up_to_two_that_differ_until_it_is_ended(world):
    world.tell("start", FIRE.format(1), STRIKE.format(40), ago=9 * HOUR)
    world.report("start", followed_s=(30,))
    for hour, hurt in enumerate((2, 3, 4, 4, 5, 5)):
        world.tell(f"n{hour}", FIRE.format(hurt), ago=(8 - hour) * HOUR)
    world.tell("other", STRIKE.format(41))
    assert world.followed() == ["n1", "n3", "n5"]
    assert {"n1", "n3", "n5"} <= set(world.linked())
    said = newscomm("server", "box", "--home", world.server.home.root)
    assert "Follows 'A fire has destroyed' (Radio): 3 new to hear" in said
    world.report("n1", heard=FIRST)
    assert world.followed() == ["n3", "n5"]
    world.report("n3", unfollowed_s=(10,))
    assert not world.followed()
    world.report("n3", followed_s=(20,))
    assert world.followed() == ["n5"]


def test_following_brings_no_telling_that_adds_nothing_to_the_last_one_heard(world):
    world.tell("start", FIRE.format(1), ago=3 * HOUR)
    world.report("start", followed_s=(30,), heard=FIRST)
    world.tell("again", FIRE.format(1), ago=2 * HOUR)
    assert not world.followed()
    world.tell("worse", FIRE.format(9), ago=HOUR)
    assert world.followed() == ["worse"]


def test_a_question_that_a_missing_model_left_open_is_asked_again(world, monkeypatch):
    def missing(*_):
        raise ModelError("no network")

    world.tell("early", FIRE.format(2), ago=HOUR)
    world.tell("late", FIRE.format(2))
    world.report("early", heard=FIRST)
    with monkeypatch.context() as patch:
        patch.setattr("newscomm_server.stages.compare_stories.adds_nothing", missing)
        assert not world.told("late")
    jobs.resume(world.library)
    assert world.told("late") == [0]


def test_following_waits_for_the_stories_and_takes_in_a_bulletin_that_was_transcribed_late(world):
    for title, hours in (("start", 3), ("missed", 2), ("latest", 1)):
        world.tell(title, ago=hours * HOUR)
    jobs.enqueue(world.library, Stage.TRANSCRIBE, "start", Priority.OLD_NEWS_STORIES)
    world.report("start", followed_s=(120,))  # At its very end.
    assert jobs.is_any_due(world.library, Priority.BOX_WORDS, one_pass=True)
    for title, hurt in (("latest", 3), ("start", 1), ("missed", 2)):
        world.find(title, FIRE.format(hurt))
    assert world.followed() == ["missed", "latest"]
    world.find("start", FIRE.format(1))  # As after a new analysis.
    assert world.followed() == ["missed", "latest"]


def test_one_wrong_link_does_not_make_another_story_followed(world):
    for hour in range(6, 0, -1):
        world.tell(f"n{hour}", FIRE.format(1), STRIKE.format(40), ago=hour * HOUR)
    (fire, _), (_, strike) = (stories.stories_of(world.library, title) for title in ("n4", "n3"))
    stories.save_links(world.library, [(fire.id, strike.id, 0.7)])
    chain = stories.later_tellings(world.library, stories.stories_of(world.library, "n6")[0])
    assert [(one.recording_id, one.start_s) for one in chain] == [(f"n{n}", 0) for n in range(5, 0, -1)]


def test_following_outlives_its_first_bulletin_and_lapses_after_a_quiet_week(world, later):
    world.tell("start", FIRE.format(1), STRIKE.format(40))
    world.report("start", followed_s=(30,))
    for day in (6, 12, 18):
        later(day)
        world.tell(f"day{day}", FIRE.format(day))
        retention.tidy(world.library)
    assert recording_by_id(world.library, "start").removed
    assert len(stories.stories_of(world.library, "start")) == 1
    assert world.followed() == ["day6", "day12", "day18"]
    world.library.run("UPDATE boxes SET synced = ?", time.time() + DAY)
    (world.server.home.boxes / "car/inbox/usage.json").unlink()
    later(26)
    world.tell("too late", FIRE.format(26))
    assert not world.followed()
    retention.tidy(world.library)
    assert not stories.stories_of(world.library, "start")


def test_a_telling_waits_for_a_box_that_is_away_and_is_not_cleared(world, later):
    world.tell("start", FIRE.format(1), ago=HOUR)
    world.report("start", followed_s=(30,))
    later(1)
    world.tell("sequel", FIRE.format(2))
    later(12)
    world.tell("other", STRIKE.format(40))
    retention.tidy(world.library)
    (world.server.home.boxes / "car/inbox/usage.json").unlink()
    assert world.followed() == ["sequel"]
    save_sync(world.library, "car", Usage(), time.time())
    assert world.followed() == ["sequel"]
    later(20)
    assert not world.followed()


def test_a_box_gets_all_of_it_and_a_damaged_file_of_links_is_written_again(world, tmp_path):
    for hour in (3, 2, 1):
        world.tell(f"n{hour}", FIRE.format(hour), ago=hour * HOUR)
    world.report("n3", followed_s=(30,), heard=FIRST)
    file = world.toc().entries[0].files[ROLE]
    (world.server.home.boxes / "car/outbox/media" / file.name).write_bytes(b"x" * file.size)
    world.toc()
    (home := Home(tmp_path / "box")).root.mkdir()
    assert "1 new" in sync(home, SyncSettings(server=str(world.server.home.boxes / "car")))
    shelf = load_shelf(home)
    assert [one.recording for one in shelf.followed[0]] == ["n2", "n1"]
    assert Links.load(home.media / file.name).stories[0].more[0].recording == shelf.linked[0].id
