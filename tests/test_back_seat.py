"""A box with a bleep list and an interest, from a dropped file to the sound that comes out."""

import subprocess

from newscomm_server.stages.annotate import within
from newscomm_shared.structure import Excerpt, Span, Structure
from tests.running import json_lines, newscomm


def test_a_listed_word_is_gone_from_the_output_and_an_interest_is_a_jump(tmp_path, real_or_generated):
    server, box, out = tmp_path / "server", tmp_path / "box", tmp_path / "out.wav"
    newscomm("server", "init", "--home", server)
    (server / "server.toml").write_text('settle_s = 0\nvoice = ""')
    newscomm("server", "add-box", "car", "--home", server)
    newscomm("device", "init", "--home", box, "--server", server / "boxes/car")
    # It has dinner, carrots and potatoes in its first sentence, and belly in the second, from 10.4 s.
    reading = real_or_generated("speakers/1089.opus", "dinner.flac")
    cut = ["ffmpeg", "-v", "error", "-i", reading, "-t", "21", "-map_metadata", "-1"]
    subprocess.run([*cut, server / "incoming/podcasts/Carrots for dinner.flac"], check=True)

    def words_heard():
        newscomm("server", "scan", "--home", server)
        newscomm("device", "sync", "--home", box)
        newscomm("device", "simulate", "--home", box, "--keys", "restart wait:10", "--record", out)
        return {one["word"] for one in json_lines("find", out, "--words", "dinner,carrot,potatoes", "--json")}

    assert words_heard() == {"dinner", "carrot", "potatoes"}
    newscomm("server", "box", "--bleep-words", "Carrot, potato", "--interests", "belly", "--home", server)
    newscomm("device", "sync", "--home", box)
    assert json_lines("device", "list", "--json", "--home", box) == []
    assert "holds it back" in newscomm("server", "why", "carrots", "--home", server)

    assert words_heard() == {"dinner"}
    shown = json_lines("device", "simulate", "--home", box, "--keys", "restart coarse-forward")[-1]
    assert shown["title"] == "bleep for dinner"
    assert 10 < shown["position_s"] < 12.5


def test_a_summary_is_bleeped_on_its_own_timeline():
    summary = Structure(duration_s=11, excerpts=(Excerpt(0, 10, 15), Excerpt(6, 100, 105)))
    words = [Span(11, 12), Span(50, 51), Span(99.5, 100.5)]
    assert within(summary, words) == (Span(1, 2), Span(6, 6.5))
