"""Three at once, measured from the sound that the page renders. Each programme is one pitch."""

import io
import re

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from newscomm_server.library import media, removal
from newscomm_shared.structure import Story, Structure
from tests.server.stock import restructure, stock, store
from tests.server.web.listening import Ears

PITCHES_HZ, TONE_HZ, RATE = (700, 1100, 1700), 400, 8000
PATH = "/three?left=A&centre=B&right=C"


def programme(library, name, pitch_hz, seconds, *stories):
    """It is nearly at full scale, which is louder than the server ever makes one."""
    stock(library, "news", f"Radio {name}", name, minutes=seconds / 60, summary=False)
    sound, file = 0.95 * np.sin(2 * np.pi * pitch_hz * np.arange(seconds * RATE) / RATE), io.BytesIO()
    soundfile.write(file, sound, RATE, format="OGG", subtype="OPUS", compression_level=0.8)
    media.attach(library, name, {"audio": store(library, file.getvalue(), "opus")})
    restructure(library, name, Structure(duration_s=seconds, stories=stories))


def start(console):
    page = console(bypass_csp=True)  # The recorder is not one of the console's own scripts.
    ears = Ears(page)
    page.goto(PATH)
    page.wait_for_selector("#three[data-ready]")
    page.evaluate("ears.open")
    page.get_by_role("button", name="Play").click()
    page.wait_for_function(
        "[...document.querySelectorAll('audio')].every(a => a.error || a.currentTime > 0.2)"
    )
    return page, ears


def steady_db(ears, from_s):
    """By programme and ear. A starved decoder leaves gaps, so the loud frames are the true ones."""
    return np.percentile(ears.levels_db(from_s, from_s + 0.5, PITCHES_HZ), 75, axis=0)


def both_ears(levels_db):
    return 10 * np.log10((10 ** (levels_db / 10)).sum(axis=-1))


def seek(page, index, time_s):
    page.locator("audio").nth(index).evaluate("(audio, at) => { audio.currentTime = at }", time_s)


def test_levels_positions_decay_and_the_story_tone(server, console):
    for name, pitch_hz in zip("ABC", PITCHES_HZ, strict=True):
        stories = Story(0, 1, f"{name} opens"), Story(100, 101, f"<b>{name} goes on")
        programme(server.library, name, pitch_hz, 160, *stories)
    page, ears = start(console)
    page.evaluate(
        "for (const kind of ['keydown', 'click'])"
        " addEventListener(kind, () => { window.askedAt = ears.context.currentTime })"
    )

    def press(key):
        page.keyboard.press(key)
        return page.evaluate("askedAt")

    def gains_db(from_s):
        return both_ears(steady_db(ears, from_s)) - both_ears(rest)

    left, centre, right = rest = steady_db(ears, ears.now() + 0.2)
    assert left[0] - left[1] > 40
    assert centre[0] - centre[1] == pytest.approx(0, abs=0.1)
    assert right[1] - right[0] > 40
    assert np.ptp(both_ears(rest)) < 1

    asked_s = press("ArrowLeft")
    assert gains_db(asked_s + 0.2) == pytest.approx([10, 0, 0], abs=0.5)
    held, fading, faded, gone = (gains_db(asked_s + after_s)[0] for after_s in (3.3, 4.7, 6.5, 10))
    assert held == pytest.approx(10, abs=0.5)
    assert 9 > fading > faded + 2 > 3
    assert gone == pytest.approx(0, abs=0.7)

    page.get_by_role("button", name="Radio C").dblclick()
    asked_s = page.evaluate("askedAt")
    assert gains_db(asked_s + 0.2) == pytest.approx([0, 0, 10], abs=0.5)

    # A story begins on the one that is forward, and then on the left.
    for index in (2, 0):
        seek(page, index, 99.5)
        expect(page.locator(".headline").nth(index)).to_have_text(f"<b>{'ABC'[index]} goes on")
    tone = ears.levels_db(asked_s, ears.now() + 0.5, [TONE_HZ])[:, 0]
    sounding = np.flatnonzero(tone[:, 0] > left[0] - 12)
    assert 0.1 <= np.ptp(sounding) * 0.025 <= 0.2
    assert tone[sounding[1:-1], 1].max() < left[0] - 25
    assert (tone[:, 1] > left[0] - 12).sum() == 0
    toned_s = asked_s + sounding[0] * 0.025
    assert gains_db(toned_s + 0.3) == pytest.approx([6, 0, 10], abs=0.5)
    later = gains_db(toned_s + 5)
    assert later[0] < 2
    assert later[2] == pytest.approx(10, abs=0.5)  # Asked once, it would have decayed by now.

    alone = gains_db(press("3") + 0.3)
    assert alone[2] == pytest.approx(10, abs=0.5)
    assert max(alone[:2]) < -50
    expect(page.get_by_role("status")).to_have_text("Only the right")
    assert gains_db(press("Escape") + 0.2) == pytest.approx([0, 0, 0], abs=0.5)

    # The loudest case: a side forward, and a story beside it.
    press("1")
    seek(page, 1, 99.8)
    expect(page.locator(".headline").nth(1)).to_have_text("<b>B goes on")
    assert 0.5 < np.abs(ears.sound(0, ears.now() + 0.5)).max() < 1


def test_one_fails_one_ends_and_a_pause_stops_everything(server, console):
    programme(server.library, "A", PITCHES_HZ[0], 60)
    stock(server.library, "news", "Radio B", "B")  # Neither its sound nor its structure can be read.
    programme(server.library, "C", PITCHES_HZ[2], 60)
    page, ears = start(console)
    expect(page.locator(".centre").get_by_role("alert")).to_contain_text("cannot be played")
    status, play = page.get_by_role("status"), page.locator("#play")

    page.get_by_role("button", name="Radio A").click(click_count=3)
    page.keyboard.press("2")
    expect(status).to_have_text("Only the left")
    page.keyboard.press("Space")
    page.wait_for_function("ears.context.state === 'suspended'")
    assert page.locator("audio").evaluate_all("all => all.every(audio => audio.paused)")
    page.locator("audio").first.evaluate("audio => audio.play()")  # As a headset's button does.
    expect(play).to_have_text("Pause")

    seek(page, 0, 59.8)
    expect(page.locator(".left .state")).to_have_text("Ended")
    expect(status).to_be_empty()
    first, _, last = both_ears(steady_db(ears, ears.now() + 0.3))
    assert first < -60 < -20 < last

    seek(page, 2, 59.8)
    expect(play).to_have_text("Play again")
    play.click()
    first, _, last = both_ears(steady_db(ears, ears.now() + 1))
    assert first == pytest.approx(last, abs=1)
    assert last > -20


def test_the_latest_of_three_sources_are_chosen_unless_others_are_asked_for(server, client):
    def chosen(query=""):
        text = client.get(f"/three?{query}").text
        return dict(re.findall(r'card stream (\w+)".*?/recordings/(\w+)/', text, re.DOTALL))

    assert "there are none yet" in client.get("/three").text
    stock(server.library, "book", "Novel", "chapter", published=900)
    assert chosen() == {"centre": "chapter"}
    for published, title in enumerate(["old", "new", "removed"], 1):
        stock(server.library, "news", "World", title, published=published)
    removal.remove(server.library, "removed", "hand")
    assert chosen() == {"left": "new", "right": "chapter"}
    stock(server.library, "podcast", "Talk", "episode", published=500)
    assert chosen() == {"left": "new", "centre": "episode", "right": "chapter"}
    assert chosen("centre=old") == {"left": "episode", "centre": "old", "right": "chapter"}
    assert chosen("left=&centre=&right=old") == {"right": "old"}
    assert chosen("left=&centre=&right=") == {}
    assert client.get("/three?left=unknown").status_code == 404
