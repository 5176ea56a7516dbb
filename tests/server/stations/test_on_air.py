"""The real daemon, a real Icecast and live HLS."""

import time
from datetime import datetime

import numpy as np
import soundfile

from newscomm_server.repeats.fingerprint import FRAME_S, RATE, decibels, levels_of_file
from tests.keeping.family import json_in
from tests.running import eventually, started
from tests.server.stations.radio import hls, icecast
from tests.server.test_repeats import babble

LENGTH_S = 8


def places_in(whole, part):
    """Return how far into the whole each second of the part is, less its own time."""
    whole, part, size = decibels(levels_of_file(whole)), decibels(levels_of_file(part)), round(1 / FRAME_S)
    windows = np.lib.stride_tricks.sliding_window_view(whole, size, axis=0)
    return [
        ((windows - part[start : start + size].T).std(axis=(1, 2)).argmin() - start) * FRAME_S
        for start in range(size, len(part) - size, size)
    ]


def test_scheduled_recordings_survive_a_drop_and_a_restart_and_play_on_a_box(family, tmp_path):
    soundfile.write(sound := tmp_path / "sound.wav", babble(1, 180), RATE)
    mp3 = ["-ar", "24000", "-b:a", "32k", "-content_type", "audio/mpeg", "-f", "mp3"]

    def pieces():
        return [len(list(folder.glob("*.piece"))) for folder in family.home.captures.glob("*")]

    with icecast(tmp_path, sound, *mp3) as ice, hls(tmp_path / "hls", sound) as live:
        with started("server", "run", "--home", family.home.root) as daemon:
            daemon.stdout.readline()
            due = datetime.fromtimestamp(time.time() + 4)
            times = "--at", f"{due.second} {due.minute} {due.hour} * * *", "--minutes", LENGTH_S / 60
            (tmp_path / "hls/ice.pls").write_text(f"[playlist]\nFile1={ice.root}/live\n")
            family.admin("station", "add", f"{live.root}/ice.pls", "--name", "Ice", *times)
            family.admin("station", "add", f"{live.root}/master.m3u8", "--name", "Segments", *times)
            eventually(lambda: pieces() == [1, 1], 30)
            assert "Ice (recording)" in family.admin("status")
            ice.drop_listeners()
            live.drops = 2
            eventually(lambda: pieces() == [2, 2], 30)
            daemon.kill()
        with started("server", "run", "--home", family.home.root):
            eventually(lambda: pieces() == [3, 3], 30)

            def finished():
                listed = json_in(family.admin("list", "--json"))
                return all(one["state"] in ("ready", "failed") for one in listed) and listed

            listed = eventually(finished)
    assert [(one["source"], one["state"]) for one in listed] == [("Ice", "ready"), ("Segments", "ready")]
    for one in listed:  # Nothing is missing, and nothing is heard twice.
        assert one["duration_s"] > 1.5 * LENGTH_S
        assert np.ptp(places_in(sound, family.stored(one["title"]))) < 0.2, one
    assert len(family.exchange()) == 2
    heard = family.drive("wait:2")
    assert heard["playing"] and heard["position_s"] > 1 and heard["source"] in ("Ice", "Segments")
    assert not list(family.home.captures.glob("*/*.piece"))
