"""Spoken commands and notes, from sound files through the simulator, the real recogniser and the server."""

import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import soundfile

from newscomm_device.settings import TALK_PIN
from newscomm_device.store.journal import load_history
from newscomm_server.audio.synthesis import speak
from newscomm_server.home import Home
from newscomm_server.web.app import create_app
from newscomm_shared.toc import AUDIO_RATE
from tests.device.boxes import make_box, recording, shelve, simulate
from tests.null_sink import NullSink
from tests.running import NEWSCOMM, eventually, json_lines, newscomm, tone

PHRASES = {
    "faster": "Play faster.",
    "back": "Go back.",
    "amount": "Two minutes.",
    "delete": "Delete this one.",
    "no": "No thanks.",
    "yes": "Yes please.",
    "chat": "I think we left the umbrella at your sister's house.",
    "note": "Take a note.",
    "memo": "Remember to buy milk and oranges on the way home.",
}


@pytest.fixture(scope="module")
def say(tmp_path_factory):
    folder = tmp_path_factory.mktemp("speech")
    for name, samples in zip(
        PHRASES, speak("en_US-ljspeech-medium", list(PHRASES.values()), steady=True), strict=True
    ):
        soundfile.write(folder / f"{name}.wav", samples / 2, AUDIO_RATE)
    return lambda *names: " ".join(f"say:{folder / name}.wav" for name in names)


@pytest.fixture
def home(tmp_path):
    home = make_box(tmp_path / "box")
    shelve(home, recording(home, "One", duration_s=200), replace(recording(home, "Two"), source="Other"))
    return home


def test_a_command_is_obeyed_and_play_resumes(home, say):
    listening, done = simulate(home, f"talk {say('faster')}")
    assert (listening["playing"], listening["dialog"]) == (False, "command")
    assert (done["playing"], done["speed"], done["dialog"]) == (True, 1.25, None)
    assert (listening["lcd"][1].strip(), done["lcd"][1].strip()) == ("Listening", "Speed 1.25x")


def test_a_missing_part_is_asked_for(home, say):
    _, asked, done = simulate(home, f"wait:150 {say('back', 'amount')}")
    assert asked["saying"] == ["how-far"]
    assert done["position_s"] == pytest.approx(30, abs=0.1)


def test_deleting_needs_a_yes(home, say):
    asked, refused, _, deleted = simulate(home, say("delete", "no", "delete", "yes"))
    assert asked["saying"] == ["sure-delete"]
    assert (refused["title"], refused["playing"], deleted["title"]) == ("One", True, "Two")


def test_other_talk_does_nothing_and_three_failures_end_it(home, say):
    before, *tries = simulate(home, f"wait:5 {say('chat', 'chat', 'chat')}")
    assert [one["dialog"] for one in tries] == ["command", "command", None]
    assert tries[-1] == before | {key: tries[-1][key] for key in ("key", "lcd")} | {"saying": ["giving-up"]}


def test_any_key_cancels_and_does_nothing_else(home):
    shown = simulate(home, "talk drop")[-1]
    assert (shown["title"], shown["playing"], shown["dialog"]) == ("One", True, None)


def test_the_daemon_listens_through_a_sound_card_and_only_after_talk(home, say):
    """The null sink's monitor is the microphone, so the box hears its own tones too."""
    home.settings.write_text(home.settings.read_text().replace("# enabled = true", "enabled = true"))
    command = [sys.executable, "-m", "benchmarks.mock_pins", "device", "run", "--home", home.root]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with TemporaryDirectory() as folder, NullSink(Path(folder)) as sink, ExitStack() as stack:
        player = stack.enter_context(subprocess.Popen(command, env=sink.env, **pipes))
        stack.callback(player.terminate)

        def is_listening():
            return subprocess.check_output(["pactl", "list", "short", "source-outputs"], env=sink.env)

        assert any(b"Playing from" in line for line in player.stderr)
        assert not is_listening()
        faster = say("faster").removeprefix("say:")

        def is_understood():
            """On a busy machine the words may meet the tone or a closed microphone, and are said again."""
            if not (is_listening() or load_history(home).speeds):
                player.stdin.write(b"%d\n" % TALK_PIN)
                eventually(is_listening)
            time.sleep(1)  # For the tone.
            subprocess.run(["paplay", faster], env=sink.env, check=True)
            eventually(lambda: not is_listening())
            time.sleep(1)
            return load_history(home).speeds

        eventually(is_understood)
        eventually(lambda: not is_listening())


def test_a_note_survives_a_kill_and_reaches_the_console(tmp_path, say):
    server, box = tmp_path / "server", tmp_path / "box"
    newscomm("server", "init", "--home", server)
    (server / "server.toml").write_text('settle_s = 0\nvoice = ""')
    newscomm("server", "add-box", "car", "--home", server)
    tone(server / "incoming/podcasts/Talk/One.mp3", seconds=30)
    newscomm("server", "scan", "--home", server)
    newscomm("device", "init", "--home", box, "--server", server / "boxes/car")
    newscomm("device", "sync", "--home", box)

    keys = f"wait:7 {say('note', 'memo')} " + "play wait:100000"
    with subprocess.Popen(
        [*NEWSCOMM, "device", "simulate", "--home", box, "--keys", keys], stdout=subprocess.PIPE
    ) as player:
        assert b"noted" in [player.stdout.readline() for _ in range(3)][-1]
        player.kill()
    newscomm("device", "sync", "--home", box)
    newscomm("server", "scan", "--home", server)

    page = create_app(Home(server)).test_client().get("/notes").text
    assert "milk and oranges" in page
    assert "0:07 of Talk: One" in page
    assert "milk and oranges" in json_lines("server", "notes", "--json", "--home", server)[0]["text"]
