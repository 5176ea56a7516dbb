"""Which episodes a subscription takes, and how it knows them again."""

import pytest

from newscomm_server.delivery.dispatcher import Dispatcher
from newscomm_server.feeds import selection, subscriptions
from newscomm_server.library import media, removal
from newscomm_shared.usage import Listening, Usage
from tests.server.feeds.conftest import sound
from tests.server.feeds.publisher import HOUR, START, item
from tests.server.stock import structure_of

SERIAL = "<itunes:type>serial</itunes:type>"


def hear(server, recording_id):
    usage = Usage(recordings={recording_id: Listening(counter=1, verdict="heard")})
    usage.save(server.home.boxes / "car/inbox/usage.json")
    Dispatcher(server.library).tend()


def after_a_gap(show, category):
    filed = f'<itunes:category text="{category}"/>'
    show.publish(*map(item, range(1, 4)), extra=filed, title="Daily Dose")
    show.subscribe()
    show.publish(*map(item, range(1, 10)), extra=filed, title="Daily Dose")
    show.subscribe()


def test_a_daily_podcast_that_is_filed_as_news_goes_newest_first_without_its_backlog(server, show):
    after_a_gap(show, "News")
    show.work()
    assert server.titles() == show.wanted()[::-1] == ["Episode 9", "Episode 8", "Episode 7"]


def test_a_daily_story_misses_no_episode(show):
    after_a_gap(show, "Fiction")
    assert len(show.wanted()) == 9


def test_a_subscription_takes_the_newest_few_then_each_new_one(show):
    show.publish(*map(item, range(1, 9)))
    assert show.subscribe().kind == "podcast"
    assert show.wanted() == ["Episode 6", "Episode 7", "Episode 8"]
    show.publish(*map(item, range(14)))
    assert [(one.title, one.state) for one in show.work()] == [
        (f"Episode {n}", "ready") for n in range(6, 14)
    ]


@pytest.mark.parametrize(
    ("before", "after", "downloads"),
    [
        ({}, {"guid": "another"}, 1),
        ({}, {"guid": ""}, 1),
        ({"guid": ""}, {"guid": "", "address": "/1.wav?t=2"}, 1),
        ({"address": "/1.wav?t=1"}, {"address": "/1.wav?t=2"}, 1),
        ({}, {"title": "Mended", "date": START}, 1),
        ({}, {"guid": "another", "title": "Rerun", "date": START + 9 * 24 * HOUR}, 2),
    ],
)
def test_the_same_audio_is_one_episode_and_still_heard(server, show, site, before, after, downloads):
    show.publish(item(1, **before), item(2))
    show.subscribe()
    first, second = show.work()
    hear(server, first.id)
    show.publish(item(1, **after), item(2))
    assert sorted(one.id for one in show.work()) == sorted([first.id, second.id])
    assert len(site.asked("/1.wav")) == downloads
    assert server.titles() == ["Episode 2"]


@pytest.mark.parametrize("guid", [None, "", "reused"])
def test_each_bulletin_is_new_and_replaces_the_last(server, show, site, guid):
    ids = []
    for hour in (1, 2, 3):
        site.pages["/latest.wav"] = sound(hour)
        show.publish(item(hour, guid=guid, title="News", address="/latest.wav", date=START + hour * HOUR))
        if hour == 1:
            show.subscribe()
        show.work()
        ids += [entry.id for entry in server.toc().entries]
    assert len(set(ids)) == len(ids) == 3
    assert len(site.asked("/latest.wav")) == 3


@pytest.mark.parametrize(("kind", "result", "count"), [(None, "news", 1), ("podcast", "podcast", 3)])
def test_hourly_bulletins_are_news_unless_the_admin_says_otherwise(show, kind, result, count):
    show.publish(*(item(hour, title="News", date=START + hour * HOUR) for hour in range(6)))
    assert show.subscribe(kind=kind).kind == result
    assert len(show.wanted()) == count


@pytest.mark.parametrize("guid", [None, "reused"])
def test_enclosures_with_one_file_name_are_all_kept(server, show, site, guid):
    site.pages |= {f"/{number}/audio.wav": sound(number) for number in (1, 2, 3)}
    show.publish(*(item(number, guid=guid, address=f"/{number}/audio.wav") for number in (3, 2, 1)))
    show.subscribe()
    show.work()
    assert server.titles() == ["Episode 1", "Episode 2", "Episode 3"]


@pytest.mark.parametrize(("extra", "step_s"), [(SERIAL, -24 * HOUR), ("", 0)])
def test_a_serial_starts_at_its_first_episode_and_follows_the_listener(server, show, extra, step_s):
    tags = "<itunes:season>{}</itunes:season><itunes:episode>{}</itunes:episode>"
    items = [
        item(at, title=title, date=START + at * step_s, extra=tags.format(1 + at // 2, 9 + at % 2))
        for at, title in enumerate("abcdefghijkl")
    ]
    show.publish(*items[1::2], *items[::2], extra=extra)
    show.subscribe()
    first, *_ = show.work()
    assert server.titles() == list("abc")
    hear(server, first.id)
    assert [one.title for one in show.work(until=5)] == list("abcdefgh")


def test_a_bulk_upload_without_numbers_goes_by_its_titles(show):
    show.publish(*(item(number, date=START) for number in (1, 10, 2, 11, 3)))
    show.subscribe()
    assert show.wanted() == ["Episode 1", "Episode 2", "Episode 3"]


def test_removed_media_comes_back_only_when_asked_for(server, show, site):
    show.publish(item(1))
    show.subscribe()
    (episode,) = show.work()
    removal.remove(server.library, episode.id, "heard")
    show.publish(item(1, address="/1.wav?t=2"))
    assert [one.state for one in show.work()] == ["removed"]
    assert len(site.asked("/1.wav")) == 1

    site.pages["/1.wav"] = sound(7)  # With other adverts.
    assert selection.fetch_again(server.library, episode.id)
    assert [(one.id, one.state) for one in show.work()] == [(episode.id, "ready")]
    assert "audio" in media.files_of(server.library, episode.id)
    assert not selection.fetch_again(server.library, "unknown")


def test_subscribing_again_carries_on(server, show, site):
    show.publish(item(1))
    show.subscribe()
    before = show.work()
    subscriptions.unsubscribe(server.library, "show")
    assert show.address() is None
    assert show.work() == before
    show.subscribe()
    assert show.work() == before
    assert len(site.asked("/1.wav")) == 1


@pytest.mark.parametrize(
    "extra",
    [
        '<psc:chapters><psc:chapter start="0:10" title="Two"/><psc:chapter start="9:00"/></psc:chapters>',
        '<podcast:chapters url="/chapters.json" type="application/json+chapters"/>',
    ],
)
def test_the_publishers_chapters_become_jumps(server, show, site, extra):
    site.pages["/1.wav"] = sound(1, seconds=20)
    site.pages["/chapters.json"] = b'{"chapters": [{"startTime": 10, "title": "Two"}]}'
    show.publish(item(1, extra=extra))
    show.subscribe()
    structure = structure_of(server.library, show.work()[0].id)
    assert structure.chapters == ((10, "Two"),)
    assert [point.time_s for point in structure.points if point.salience == 1] == [pytest.approx(10, abs=2)]
