import json

import numpy as np
import pytest
import soundfile

from newscomm_server.delivery.preferences import set_box
from newscomm_server.library import media, removal, repeats
from newscomm_server.library.sources import set_source
from newscomm_server.repeats.fingerprint import RATE, levels_of
from newscomm_server.stages.fingerprint import enter_fingerprint
from tests.running import json_lines, newscomm
from tests.server.stock import stock


def babble(seed, seconds, level=0.1):
    """Syllables of coloured noise."""
    rng, length = np.random.default_rng(seed), RATE // 5
    bins = np.arange(length // 2 + 1)
    colours = [10 ** np.interp(bins, np.arange(10) * 90, rng.uniform(-1, 1, 10)) for _ in range(seconds * 5)]
    sound = np.fft.irfft(np.fft.rfft(rng.standard_normal((len(colours), length))) * colours).ravel()
    return (sound * level / sound.std()).astype(np.float32)


def add(server, title, *sounds, kind="podcast"):
    source_id = stock(server.library, kind, "Show", title, minutes=1, kb=1)
    audio = media.files_of(server.library, title)["audio"]
    enter_fingerprint(server.library, title, audio, levels_of([np.concatenate(sounds)]), server.home.drafts)
    return source_id


def found(server, title):
    return [edge_s for one in repeats.passages_of(server.library, title) for edge_s in one[:2]]


def test_a_passage_is_found_in_both_recordings_at_another_level(server):
    add(server, "a", babble(1, 3), babble(0, 5), babble(2, 3))
    add(server, "b", babble(3, 6)[259:], babble(0, 5, level=0.05), babble(4, 3))
    assert found(server, "a") == pytest.approx([3, 8], abs=0.3)
    assert found(server, "b") == pytest.approx([6, 11], abs=0.3)


def test_silence_a_tone_a_scrap_and_a_shared_bed_are_not_repeats(server):
    hum = (0.1 * np.sin(np.arange(9 * RATE) / 3)).astype(np.float32)
    for seed, title in enumerate("ab", 1):
        add(server, title, hum, babble(seed, 20) + babble(0, 20, 0.07), babble(9, 3), hum * 0)
    add(server, "c", hum[:10])
    assert found(server, "a") == found(server, "b") == found(server, "c") == []


def test_one_changed_word_is_left_out_whole(server):
    for seed, title in enumerate("ab", 1):
        sound = babble(0, 15)
        sound[7 * RATE : 7 * RATE + RATE // 3] += babble(seed, 1, 0.2)[: RATE // 3]
        add(server, title, sound)
    _, before_s, after_s, _ = found(server, "b")
    assert 6 < before_s < 7 and 7.34 < after_s < 8.3


def test_a_theme_tune_is_listed_once_and_outlives_its_first_episode(server):
    for number in range(25):
        add(server, str(number), babble(number + 1, 2)[number * 103 :], babble(0, 10))
        if number % 2:
            removal.remove(server.library, str(number - 1), "old")
    names = [one for number in range(25) for one in repeats.passages_of(server.library, str(number))]
    assert len(names) == 25 and len({one.origin for one in names}) == 1
    for number, one in enumerate(names):  # Its place on the origin's timeline does not drift.
        assert one.shift_s == pytest.approx(number * 103 / RATE, abs=0.05)
        assert one.end_s - one.start_s > 9.5
    assert server.library.value("SELECT count(DISTINCT arrival) FROM landmarks WHERE frame > 80") == 1
    removal.remove(server.library, "24", "old")
    assert not server.library.value("SELECT count(*) FROM landmarks WHERE frame > 80")


def test_the_toc_tells_what_was_heard_in_a_recording_that_has_gone(server):
    add(server, "a", babble(1, 3), babble(0, 8))
    source_id = add(server, "b", babble(0, 8), babble(2, 3))
    server.hear("a", verdict="heard", position_s=60, heard=[[0, 60]])
    removal.remove(server.library, "a", "heard")

    def entry():
        server.scan()
        return server.toc().entries[0]

    assert entry().files.keys() == {"audio", "structure", "repeats"}
    assert entry().heard_elsewhere == (pytest.approx((0, 8), abs=0.3),)
    for changes, skips in [({"kind": "book"}, False), ({"repeats": "skip"}, True)]:
        set_source(server.library, source_id, **changes)
        assert entry().skip_repeats is skips
    set_box(server.library, "car", shared=True)
    assert not entry().skip_repeats


def test_a_report_is_skipped_in_the_bulletin_that_replaces_it(tmp_path, generated):
    server, box = tmp_path / "server", tmp_path / "box"
    newscomm("server", "init", "--home", server)
    (server / "server.toml").write_text('settle_s = 0\nvoice = ""')
    newscomm("server", "add-box", "car", "--home", server)
    newscomm("device", "init", "--home", box, "--server", server / "boxes/car")
    speech, rate = soundfile.read(generated / "reporter.flac")

    def publish(name, *cuts_s):
        (folder := server / "incoming/radio/News").mkdir(exist_ok=True)
        soundfile.write(folder / name, np.concatenate([speech[a * rate : b * rate] for a, b in cuts_s]), rate)
        newscomm("server", "scan", "--home", server)
        newscomm("device", "sync", "--home", box)

    def drive(keys):
        return json_lines("device", "simulate", "--home", box, "--keys", keys)[-1]["position_s"]

    publish("nine.flac", (1, 9))
    drive("wait:10")
    publish("ten.mp3", (20, 23), (1, 9), (30, 40))  # The server has yet to learn that nine was heard.
    assert len(json.loads((box / "shelf.json").read_text())["entries"]) == 1
    assert drive("wait:5") == pytest.approx(13, abs=0.7)

    newscomm("server", "scan", "--home", server)
    newscomm("device", "sync", "--home", box)
    assert json.loads((box / "shelf.json").read_text())["departed"] == []
    assert drive("restart wait:5") == pytest.approx(13, abs=0.7)

    newscomm("server", "source", "News", "--repeats", "play", "--home", server)
    newscomm("device", "sync", "--home", box)
    assert drive("restart wait:5") == pytest.approx(5)
