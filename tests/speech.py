"""Speech for the tests, spoken by Piper from our own text and kept in the user's cache.

bulletin.mp3, bulletin.rttm   over 200 s by a host and a reporter, and who speaks when
host.flac, reporter.flac      all of one voice's lines
dinner.flac                   "dinner", "carrots" and "potatoes" in the first 10 s, and then "belly"
acoustic.flac, acoustic.txt   a sentence, and when "acoustic" starts and ends in it
digits/                       a few digits, numbered like the real ones that they stand in for
tune.flac                     46 s of music
"""

import hashlib
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import soxr
from platformdirs import user_cache_path

from newscomm_server.audio.synthesis import speak
from newscomm_shared.files import sole_use
from newscomm_shared.toc import AUDIO_RATE

SCRIPT = Path(__file__).with_name("bulletin.txt")  # A blank line starts a story.
RATE = 16_000  # That of the real speech, and of the models.
VOICES = {"host": "en_US-ljspeech-medium", "reporter": "en_US-john-medium"}
DINNER = (
    "After the long walk we sat down to dinner in the kitchen, where the cook had set out "
    "a dish of carrots, some boiled potatoes and a loaf.",
    "With a full belly, nobody wanted to go out into the rain again, so we stayed by the fire and talked "
    "until it was late.",
)
ACOUSTIC = ("She likes to play an", "acoustic", "guitar in the garden on warm evenings.")
# A steady voice says the same text the same way, so the sevens differ in their punctuation.
DIGITS = {"two_4": "Two.", "four_6": "Four.", "one_4": "One.", "zero_7": "Zero."}
DIGITS |= {"seven_0": "Seven!", "seven_1": "Seven?", "seven_2": "Seven,", "seven_5": "Seven."}


def generated_folder():
    """Return the folder, making it if the text, this module or Piper has changed. Other workers wait."""
    recipe = Path(__file__).read_bytes() + SCRIPT.read_bytes() + version("piper-tts").encode()
    cache = user_cache_path("newscomm-tests", ensure_exists=True)
    folder = cache / hashlib.sha256(recipe).hexdigest()[:12]
    with sole_use(cache):
        if not folder.exists():
            with TemporaryDirectory(dir=cache) as scratch:
                (draft := Path(scratch, "draft")).mkdir()
                _write_bulletin(draft)
                _write_words(draft)
                _write(draft / "tune.flac", _tune())
                draft.rename(folder)
    return folder


def _write_bulletin(folder):
    lines = [line.partition(": ")[::2] for line in SCRIPT.read_text().splitlines()]
    readings = {}
    for role, voice in VOICES.items():
        said = _say(voice, [text for who, text in lines if who == role])
        _write(folder / f"{role}.flac", *(part for line in said for part in (line, _silence(0.5))))
        readings[role] = iter(said)
    parts, turns = [_silence(0.3)], []
    for role, _ in lines:
        if role:
            start_s, said = _length_s(*parts), next(readings[role])
            turns.append(f"SPEAKER bulletin 1 {start_s:.3f} {_length_s(said):.3f} <NA> <NA> {role} <NA> <NA>")
            parts.append(said)
        parts.append(_silence(0.6 if role else 1.2))
    _write(folder / "bulletin.mp3", *parts)
    (folder / "bulletin.rttm").write_text("\n".join(turns))


def _write_words(folder):
    first, second, before, word, after, *digits = _say(VOICES["host"], [*DINNER, *ACOUSTIC, *DIGITS.values()])
    _write(folder / "dinner.flac", _silence(0.5), first, _silence(9.9 - _length_s(first)), second)
    lead = [_silence(0.3), before]
    _write(folder / "acoustic.flac", *lead, word, after, _silence(0.3))
    (folder / "acoustic.txt").write_text(f"{_length_s(*lead)} {_length_s(*lead, word)}")
    (folder / "digits").mkdir()
    for name, digit in zip(DIGITS, digits, strict=True):
        _write(folder / "digits" / f"{name}.flac", _silence(0.05), digit, _silence(0.05))


def _say(voice, texts):
    """Return each text with no silence around it, so that its place in a file is known."""
    readings = speak(voice, texts, steady=True)
    edges = (np.flatnonzero(np.abs(samples) > 0.03)[[0, -1]] for samples in readings)
    return [0.5 * samples[start:end] for samples, (start, end) in zip(readings, edges, strict=True)]


def _tune():
    """Plucked triads, two a second, fading in."""
    time_s = np.arange(AUDIO_RATE // 2) / AUDIO_RATE
    roots_hz = 220 * 2 ** (np.random.default_rng(0).choice([0, 2, 4, 5, 7, 9], 92) / 12)
    ratios = np.array([[1], [1.25], [1.5], [2]])
    chords = [np.sin(2 * np.pi * hz * ratios * time_s).sum(axis=0) for hz in roots_hz]
    samples = (0.1 * np.exp(-3 * time_s) * chords).ravel()
    return samples * np.minimum(1, np.arange(len(samples)) / (2 * AUDIO_RATE))


def _silence(seconds):
    return np.zeros(round(seconds * AUDIO_RATE))


def _length_s(*parts):
    return sum(map(len, parts)) / AUDIO_RATE


def _write(path, *parts):
    samples = soxr.resample(np.concatenate(parts), AUDIO_RATE, RATE)
    room = np.random.default_rng(0).normal(0, 3e-4, len(samples))  # No recording has perfect silence.
    soundfile.write(path, samples + room, RATE)
