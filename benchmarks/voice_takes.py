"""Texts in synthetic voices. Piper says a text differently each time, so takes are kept."""

import json
import re
import subprocess
from itertools import accumulate, pairwise
from random import Random

import numpy as np
import soundfile
import soxr

from benchmarks.places import BUILD
from newscomm_device.voice.endpoint import RATE
from newscomm_server.audio.synthesis import speak, trimmed
from newscomm_shared.structure import Span
from newscomm_shared.toc import AUDIO_RATE

VOICES = JOHN, LINDA, CORI = ("en_US-john-medium", "en_US-ljspeech-medium", "en_GB-cori-high")
# Voices and their takes, by whether settings were chosen on them. The short names are Flite's, in FFmpeg.
READINGS = {
    True: (*((voice, 0) for voice in VOICES), (JOHN, "brisk"), (LINDA, "brisk"), ("awb", 0)),
    False: (*((voice, 3) for voice in VOICES), (JOHN, "brisk 3"), (LINDA, "brisk 3"), ("rms", 0), ("slt", 0)),
}
_SPELLINGS = {"programme": "program", "paws": "pause", "alright": "allright", "7": "seven", "2": "to"}


def read(path):
    samples, rate = soundfile.read(path, dtype="float32")
    return soxr.resample(samples, rate, RATE)


def synthetic(voice, texts, take=0):
    folder = BUILD / "voice" / voice
    folder.mkdir(parents=True, exist_ok=True)
    paths = {text: folder / f"{text} {take}.flac" for text in texts}
    missing = [text for text, path in paths.items() if not path.exists()]
    if voice not in VOICES:
        for text in missing:
            flite = ["-f", "lavfi", "-i", f"flite=text={text}:voice={voice}"]
            subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *flite, paths[text]], check=True)
    elif missing:
        said = speak(voice, [f"{text}." for text in missing], brisk="brisk" in str(take))
        for text, samples in zip(missing, said, strict=True):
            soundfile.write(paths[text], soxr.resample(samples, AUDIO_RATE, RATE) / 2, RATE)
    return [read(paths[text]) for text in texts]


def checked(voice, texts, take):
    """Return each text, its samples, and whether Whisper hears that text. Voices garble some lone words."""
    takes = dict(zip(texts, synthetic(voice, texts, take), strict=True))
    path = BUILD / "voice" / voice / f"heard {take}.json"
    heard = json.loads(path.read_text()) if path.exists() else {}
    if missing := [text for text in texts if text not in heard]:
        Random(0).shuffle(missing)  # Whisper hears many at once, and must not guess one from the last.
        heard |= zip(missing, _transcribed([takes[text] for text in missing]), strict=True)
        path.write_text(json.dumps(heard))
    return [(text, samples, _letters(heard[text]) == _letters(text)) for text, samples in takes.items()]


def _transcribed(takes):
    from newscomm_server.words.sound import Sound  # Slow to load, and tests need only the takes.
    from newscomm_server.words.whisper import transcribe

    gap = RATE // 3
    padded = [np.pad(trimmed(samples), gap) for samples in takes]
    tape, edges = np.concatenate(padded), accumulate(map(len, padded), initial=0)
    spans = [Span((start + gap) / RATE, (end - gap) / RATE) for start, end in pairwise(edges)]
    sound = Sound(lambda a, b: tape[round(a * RATE) : round(b * RATE)], len(tape) / RATE)
    words = transcribe(sound, spans, size="base", language="en", threads=lambda: 1)
    return ["".join(one.text for one in words if a <= (one.start_s + one.end_s) / 2 <= b) for a, b in spans]


def _letters(text):
    return "".join(_SPELLINGS.get(word, word) for word in re.findall(r"\w+", text.lower()))
