"""The console of a running server, in a real browser."""

import subprocess

import pytest
from playwright.sync_api import expect

from newscomm_server.library import media
from newscomm_shared.jumps import COARSE, FINE, jump_back, jump_forward
from newscomm_shared.structure import Point, Story, Structure
from tests.browser import address_of, chromium
from tests.device.boxes import opus
from tests.running import eventually, started
from tests.server.stock import restructure, stock, store, structure_of

PATIENCE_MS = 120_000


@pytest.fixture
def page(server):
    expect.set_options(timeout=PATIENCE_MS)
    with started("server", "run", "--home", server.home.root) as daemon, chromium() as browser:
        page, errors = browser.new_page(base_url=address_of(daemon)), []
        page.on("pageerror", lambda error: errors.append(error))
        page.on(
            "request",
            lambda request: request.url.startswith("http://127.0.0.1:") or errors.append(request.url),
        )
        yield page
        assert errors == []


def position_s(page):
    return page.locator("audio").evaluate("audio => audio.currentTime")


def test_upload_listen_jump_and_change_preferences(server, page, generated, tmp_path):
    bulletin = tmp_path / "Six o'clock.mp3"
    cut = ["ffmpeg", "-v", "error", "-i", generated / "bulletin.mp3", "-t", "200", "-c", "copy", bulletin]
    subprocess.run(cut, check=True)
    stock(server.library, "news", "Aardvark", "first by name")

    page.goto("/add")
    page.locator("#upload").get_by_label("Kind").select_option("radio")
    page.get_by_label("Programme or book").fill("World")
    page.get_by_label("Drag audio").set_input_files(bulletin)
    page.locator("#upload").get_by_role("link", name="overview").click()
    page.get_by_role("link", name="Six o'clock").click(timeout=PATIENCE_MS)  # It appears with no reload.

    page.wait_for_selector("#player[data-ready]")
    structure = structure_of(server.library, page.url.rpartition("/")[2])
    width = page.locator("canvas").bounding_box()["width"]
    page.locator("canvas").click(position={"x": 76 + (width - 76) * 0.1, "y": 40})
    page.get_by_role("button", name="Pause").click()
    assert 19.5 < position_s(page) < 30

    landing_s = jump_forward(structure, position_s(page), COARSE)
    page.get_by_role("button", name="Coarse forward").click()
    eventually(lambda: abs(position_s(page) - landing_s) < 0.01, 20)
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
        landing_s = (jump_back if key == "ArrowLeft" else jump_forward)(structure, landing_s, FINE)
        eventually(lambda: abs(position_s(page) - landing_s) < 0.01, 20)  # noqa: B023

    eventually(lambda: server.library.value("SELECT summary_s FROM recordings WHERE id != title"))
    page.reload()
    page.get_by_role("link", name="Play the summary").click()
    page.wait_for_selector("#player[data-ready]")
    eventually(lambda: 0 < (page.locator("audio").evaluate("audio => audio.duration || 0")) < 50, 20)

    page.get_by_role("link", name="World").click()
    page.get_by_label("Speed").fill("1.5")
    page.get_by_role("button", name="Save").click()
    page.goto("/boxes/car")
    expect(page.get_by_role("searchbox")).to_have_value("")
    page.get_by_label("New favourite").select_option(label="World")
    page.get_by_role("button", name="Add").click()
    wanted = [("World", 1.5), ("Aardvark", 1)]
    eventually(lambda: [(entry.source, entry.speed) for entry in server.toc().entries] == wanted, 30)


def test_stories_are_listed_played_and_followed(server, page):
    stock(server.library, "news", "World", "noon", minutes=1, summary=False)
    media.attach(server.library, "noon", {"audio": store(server.library, opus(60), "opus")})
    restructure(server.library, "noon", Structure(duration_s=60, points=(Point(25, 0.9),)))
    page.goto("/recordings/noon")
    expect(page.locator("#stories").get_by_role("button")).to_have_text(["0:00", "0:25"])
    expect(note := page.get_by_text("From the sound alone: transcription is off")).to_be_visible()

    stories = Story(0, 5, "<img src=x> sails"), Story(20.25, 25, "افتتح الميناء")
    restructure(server.library, "noon", Structure(duration_s=60, points=(Point(20.25, 1),), stories=stories))
    page.reload()
    expect(current := page.locator("#stories [aria-current]")).to_have_text("0:00<img src=x> sails")
    expect(note).to_be_hidden()
    page.get_by_text(stories[1].headline).click()
    expect(current).to_have_text(f"0:20{stories[1].headline}")
    eventually(lambda: position_s(page) > 20.25, 20)


def test_a_dropped_bad_file_shows_its_cause_and_names_stay_text(server, page):
    name = "<img src=x onerror=alert(1)>"
    stock(server.library, "podcast", name, name)
    page.goto("/add")
    drop = """name => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["<html>"], `${name}.mp3`));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop, name)
    expect(page.locator("#upload li")).to_have_text(f"{name}.mp3Uploaded")
    page.goto("/")
    expect(page.locator("#trouble")).to_contain_text("a web page, not audio")
    page.get_by_role("button", name="Retry").click()
    expect(page.get_by_role("status")).to_have_text("It will be tried again.")
    for path in ("/", "/library", f"/library?q={name}", "/sources/1", "/boxes/car"):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(name)
        assert page.locator("main img").count() == 0
