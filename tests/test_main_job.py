"""Drop a file on a running server, sync it, and skim it by thumb."""

import shutil

import numpy as np
import soundfile
from scipy.signal import correlate

from newscomm_device.home import Home
from newscomm_device.store.shelf import load_shelf
from newscomm_shared.jumps import COARSE, landings_s
from newscomm_shared.structure import Structure
from newscomm_shared.toc import AUDIO_RATE, Toc
from tests.running import attempt, eventually, json_lines, newscomm, started, tone


def found_at_s(excerpt, audio):
    energy = correlate(audio.astype(float) ** 2, np.ones(len(excerpt)), "valid", "fft")
    match = correlate(audio, excerpt, "valid", "fft") / np.sqrt(energy + 1e-3)
    start = match.argmax()
    assert np.corrcoef(audio[start : start + len(excerpt)], excerpt)[0, 1] > 0.95
    return start / AUDIO_RATE


def test_a_bulletin_is_dropped_synced_skimmed_and_replaced(tmp_path, generated):
    server, box, recorded = tmp_path / "server", Home(tmp_path / "box"), tmp_path / "out.wav"
    source = server / "incoming" / "radio" / "World"
    newscomm("server", "init", "--home", server)
    newscomm("server", "add-box", "car", "--home", server)
    newscomm("device", "init", "--home", box.root, "--server", server / "boxes" / "car")

    def toc():
        return Toc.load(server / "boxes" / "car" / "outbox" / "toc.json")

    def sync_when_offered(title):
        eventually(
            lambda: (
                [entry.title for entry in toc().entries if {"programme", "part"} <= entry.files.keys()]
                == [title]
            )
        )
        newscomm("device", "sync", "--home", box.root)
        assert [one["title"] for one in json_lines("device", "list", "--json", "--home", box.root)] == [title]

    with started("server", "run", "--home", server) as daemon:
        daemon.stdout.readline()
        source.mkdir()
        shutil.copyfile(generated / "bulletin.mp3", source / "Six o'clock.mp3")
        sync_when_offered("Six o'clock")

        keys = "wait:10 coarse-forward wait:2"
        shown = json_lines("device", "simulate", "--home", box.root, "--keys", keys, "--record", recorded)

        (entry,) = load_shelf(box).entries
        structure = Structure.load(box.media / entry.files["structure"].name)
        point_s = next(time_s for time_s in landings_s(structure, COARSE) if time_s > shown[0]["position_s"])
        audio = soundfile.read(box.media / entry.files["audio"].name, dtype="float32")[0]
        output = soundfile.read(recorded, dtype="float32")[0]
        name = soundfile.read(box.media / entry.files["programme"].name, dtype="float32")[0]
        assert found_at_s(name[AUDIO_RATE // 20 : -AUDIO_RATE // 20], output) < 0.1
        half_a_second_on = output[int(10.5 * AUDIO_RATE) : int(11.5 * AUDIO_RATE)]
        assert abs(found_at_s(half_a_second_on, audio) - 0.5 - point_s) < 0.03
        assert abs(shown[1]["position_s"] - point_s) < 0.001

        newscomm("device", "sync", "--home", box.root)
        known = eventually(lambda: toc().usage.get(entry.id))
        assert abs(known.position_s - (point_s + 2)) < 0.1

        tone(source / "Seven o'clock.mp3")
        sync_when_offered("Seven o'clock")

    server.rename(tmp_path / "away")
    assert "cannot sync" in attempt("device", "sync", "--home", box.root).stderr
    assert json_lines("device", "simulate", "--home", box.root, "--keys", "wait:0.5")[0]["playing"]


def test_the_demo_gives_a_tour_when_there_is_no_terminal():
    output = newscomm("demo")
    assert "Synced: 3 new" in output
    assert output.count("coarse-forward") == 2
