"""The day's stories by event, and a story's links."""

import html
import re
from datetime import date, datetime, time, timedelta
from itertools import combinations, pairwise

import pytest
from playwright.sync_api import expect

from newscomm_server.library import media, removal
from newscomm_server.library.stories import NewStory, StoredStory, save_links, save_stories
from newscomm_server.web.events import events_of
from newscomm_shared.structure import Story, Structure
from tests.device.boxes import opus
from tests.server.stock import restructure, stock, store

DAY = date(2021, 3, 10)


def bulletin(library, source, title, hour, *headlines, day=DAY, kind="news"):
    """Its stories last 2 s each. Returns their ids."""
    published = datetime.combine(day, time(hour)).timestamp()
    stock(library, kind, source, title, minutes=1, summary=False, published=published)
    rows = [NewStory(2 * n, 2 * n + 1, 2 * n + 2, headline) for n, headline in enumerate(headlines)]
    stories = tuple(Story(row.start_s, row.opening_end_s, row.headline) for row in rows)
    restructure(library, title, Structure(duration_s=60, stories=stories))
    return save_stories(library, title, rows)


def grouped(count, links):
    stories = [StoredStory(n, f"r{n}", 0, 1, 2, "", "", "", "news", -n) for n in range(count)]
    return [[story.id for story in event] for event in events_of(stories, links)]


def all_linked(ids, sureness=0.9):
    return [(*pair, sureness) for pair in combinations(ids, 2)]


def test_a_stray_link_or_a_story_about_both_does_not_join_two_events():
    two = all_linked(range(3)) + all_linked(range(3, 8))
    assert grouped(9, [*two, (2, 3, 0.7)]) == [[3, 4, 5, 6, 7], [0, 1, 2], [8]]
    assert grouped(9, two + [(n, 8, 0.7) for n in range(8)]) in (
        [[3, 4, 5, 6, 7, 8], [0, 1, 2]],
        [[3, 4, 5, 6, 7], [0, 1, 2, 8]],
    )
    assert max(map(len, grouped(20, [(*pair, 0.65) for pair in pairwise(range(20))]))) == 2


def test_two_events_told_all_day_are_two_though_links_are_few_and_some_are_wrong():
    right = [
        (n, n - step, 0.7 + n * step % 7 / 30) for n in range(200) for step in range(2, min(n, 10) + 1, 2)
    ]
    wrong = [(n, n - 3, 0.7) for n in range(3, 200, 3)]
    assert grouped(200, right + wrong) == [list(range(0, 200, 2)), list(range(1, 200, 2))]


def test_a_day_has_its_own_stories_and_leads_to_the_nearest_days_that_have_any(server, client):
    library = server.library
    assert "no recordings yet" in client.get("/today").text
    stock(library, "news", "World", "untranscribed")
    assert "transcription is off" in client.get("/today").text

    (old,) = bulletin(library, "World", "old", 23, "Storm nears", day=DAY - timedelta(3))
    _, first = bulletin(library, "World", "midnight", 0, "Vote due", "Storm lands")
    _, second = bulletin(library, "Island", "late", 23, "<b>Ferry sails", "Storm passes")
    (gone,) = bulletin(library, "Island", "gone", 12, "Storm rages")
    bulletin(library, "World", "next", 0, "Calm", day=DAY + timedelta(1))
    save_links(library, all_linked([old, first, second, gone]))
    removal.remove(library, "gone", "hand")

    text = client.get(f"/today?day={DAY}").text
    assert re.findall(r'<(h2|p) id="story.*?>(.*?)<', text) == [
        ("h2", "Storm passes"),
        ("p", "Storm lands"),
        ("h2", "&lt;b&gt;Ferry sails"),
        ("h2", "Vote due"),
    ]
    assert re.findall(r'\?day=([\d-]+)"', text) == ["2021-03-07", "2021-03-11"]
    assert 'href="?day=2021-03-11"' in client.get("/today").text


def test_a_much_told_event_lists_its_latest_tellings_and_leads_to_the_rest(server, client):
    ids = [
        bulletin(server.library, "World", f"at {hour}", hour, f"Storm {hour}", "Sport")[0]
        for hour in range(9)
    ]
    save_links(server.library, all_linked(ids))
    day = client.get(f"/today?day={DAY}").text
    assert re.findall(r"Storm (\d)", day) == list("876543")
    (link,) = re.findall(r'href="(.*)">All 9 tellings', day)
    event = client.get(f"/today{html.unescape(link)}").text
    assert re.findall(r"Storm (\d)", event) == list("876543210")
    assert "Sport" not in event


@pytest.mark.parametrize("day", ["soon", "2021-02-30", "9999-12-31", "0001-01-01"])
def test_a_bad_day_is_refused(client, day):
    answer = client.get(f"/today?day={day}")
    assert (answer.status_code, answer.text) == (400, "day must be a date, such as 2027-01-31")


def test_stories_play_in_place_one_at_a_time_and_links_lead_to_other_tellings(server, console):
    library = server.library
    _, storm, _ = bulletin(library, "World", "noon", 12, "Vote due", "Storm lands", "Sport")
    _, longer = bulletin(library, "Talk", "episode", 9, "Hello", "<img src=x> storms", kind="podcast")
    bulletin(library, "Island", "broken", 8, "Ferry sails")
    save_links(library, [(storm, longer, 0.9)])
    for name in ("noon", "episode"):
        media.attach(library, name, {"audio": store(library, opus(20), "opus")})
    page = console()
    page.goto(f"/today?day={DAY}")
    audio, pause = page.locator("audio"), page.get_by_role("button", name="Pause")

    def play(headline):
        page.locator(".telling", has_text=headline).get_by_role("button").click()

    play("Ferry sails")
    expect(page.locator(".telling", has_text="Ferry").get_by_role("alert")).to_be_visible()
    play("Sport")
    play("Storm lands")
    expect(page.locator(".telling[aria-current]")).to_have_count(0)
    expect(pause).to_have_count(0)
    played = audio.evaluate("a => [a.paused, a.played.length, a.played.start(0), a.played.end(0)]")
    assert played == [True, 1, pytest.approx(2, abs=0.01), pytest.approx(4.9, abs=1)]  # It may be late.

    page.goto("/recordings/noon")
    expect(page.locator(".stories summary")).to_have_text(["1 more on this"])
    page.locator(".stories > li", has_text="Storm lands").locator("summary").click()
    page.get_by_role("link", name="<img src=x> storms").click()
    expect(page).to_have_url(re.compile(r"/recordings/episode#t=2\.0$"))
    expect(page.locator(".stories details")).to_contain_text("Storm lands")
