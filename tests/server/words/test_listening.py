"""With the real models."""

import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from newscomm_server import daemon
from newscomm_server.home import Home
from newscomm_server.library import media, transcripts
from newscomm_server.library.database import Library
from newscomm_server.stages.annotate import spans_to_bleep
from newscomm_server.words.bleeping import FORMATS, write_bleeped
from newscomm_server.words.sound import Sound
from newscomm_server.words.windows import windows
from newscomm_shared.bleep import LEVEL
from newscomm_shared.structure import Span
from tests.running import attempt, json_lines, newscomm, tone

TALK = "word-timings/mfa_michael_acoustic_corpus.flac"  # "Acoustic" is said from 1.46 to 1.89 s.


@pytest.fixture
def acoustic(real_or_generated):
    """A recording, and when "acoustic" starts and ends in it."""
    path = real_or_generated(TALK, "acoustic.flac")
    edges_s = (1.46, 1.89) if path.match(TALK) else np.loadtxt(path.with_suffix(".txt"))
    return path, *edges_s


def test_scan_leaves_unwanted_transcripts_until_asked(server, acoustic):
    path, from_s, to_s = acoustic
    server.home.settings_file.write_text('settle_s = 0\nvoice = ""\nthreads = 1')
    shutil.copy(path, server.incoming / "podcasts")
    tone(server.incoming / "podcasts/tone.wav")
    with Library(Home(server.home.root)) as library:
        daemon.scan(library)
        quiet, talk = (row[0] for row in library.rows("SELECT id FROM recordings ORDER BY duration_s"))
        assert not transcripts.has_transcript(library, talk)
        newscomm("server", "scan", "--all", "--home", server.home.root)
        assert transcripts.has_transcript(library, quiet)
        assert not transcripts.words_of(library, quiet)
        opus = library.home.media / media.files_of(library, talk)["audio"].name
        ((start_s, end_s),) = spans_to_bleep(opus, transcripts.words_of(library, talk), ["acoustic"])
    assert from_s - 0.26 < start_s <= from_s
    assert to_s <= end_s < to_s + 0.26


def test_bleep_replaces_the_word_and_nothing_else(acoustic, tmp_path):
    path, from_s, to_s = acoustic
    (found,) = json_lines("bleep", path, tmp_path / "out.wav", "--words", "Acoustic,zebra", "--json")
    (before, rate), (after, _) = soundfile.read(path), soundfile.read(tmp_path / "out.wav")
    assert found["word"] == "acoustic"
    word = np.arange(int(from_s * rate), int(to_s * rate))
    assert np.allclose(after[word], LEVEL * np.sin(2 * np.pi * 1000 * word / rate), atol=1e-3)
    rest = int((to_s + 0.31) * rate)
    assert np.allclose(after[rest:], before[rest:], atol=1e-3)
    assert "already exists" in attempt("bleep", path, tmp_path / "out.wav", "--words", "a").stderr


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_bleeped_copy_keeps_stereo_and_tags(tmp_path, suffix):
    original = tone(tmp_path / "in.flac", 440, 2, "-ac", "2", "-metadata", "title=Noon")
    write_bleeped(original, [Span(0.5, 1.5)], out := tmp_path / f"out{suffix}")
    facts = subprocess.run(["ffprobe", out], capture_output=True, text=True).stderr
    assert "Noon" in facts
    assert "stereo" in facts or "2 channels" in facts


def test_find_by_example(real_or_generated, tmp_path):
    def digit(name):
        return real_or_generated(f"digits/{name}.flac", f"digits/{name.replace('_george', '')}.flac")

    said = ["two_george_4", "seven_george_5", "four_george_6", "one_george_4", "zero_george_7"]
    clips = [soundfile.read(digit(name)) for name in said]
    soundfile.write(tmp_path / "string.wav", np.concatenate([clip for clip, _ in clips]), clips[0][1])
    examples = [digit(f"seven_george_{take}") for take in range(3)]
    (found,) = json_lines("find", tmp_path / "string.wav", "--like", *examples, "--json")
    ends_s = np.cumsum([len(clip) / rate for clip, rate in clips])
    assert ends_s[0] < (found["start_s"] + found["end_s"]) / 2 < ends_s[1]


@given(st.lists(st.tuples(st.floats(0.15, 40), st.floats(0.12, 70)), max_size=12))
def test_windows_hold_all_the_speech_and_fit_whisper(lengths_s):
    edges_s = np.cumsum(lengths_s).reshape(-1, 2)
    silence = Sound(lambda a, b: np.zeros(round((b - a) * 16000), np.float32), np.sum(lengths_s))
    made = list(windows(silence, [Span(*pair) for pair in edges_s]))
    assert all(window.length_s <= 30 for window in made)
    held_s = sum(b - a for window in made for a, b in window.phrases)
    assert held_s == pytest.approx(sum(speech_s for _, speech_s in lengths_s))
