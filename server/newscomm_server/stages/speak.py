"""Render the names and prompts that boxes are waiting for."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from newscomm_server.audio.batches import sparing_the_rest
from newscomm_server.audio.encode import write_opus
from newscomm_server.audio.level import Levelled
from newscomm_server.audio.reading import readable
from newscomm_server.audio.synthesis import speak, trimmed
from newscomm_server.audio.tape import Floats, blank_tape
from newscomm_server.delivery.announce import UNTITLED, has_words
from newscomm_server.delivery.shortening import TAIL, shortened
from newscomm_server.library import jobs, media, speech
from newscomm_server.library.speech import Line
from newscomm_server.stages.workers.task import Task
from newscomm_shared.toc import AUDIO_RATE

BATCH = 40  # Starting Piper costs as much as speaking three titles.
BREATH = np.zeros(AUDIO_RATE // 4, np.float32)  # Sets it apart from what follows.
LETTERS_A_SECOND = 17  # A little more than a voice manages, so that its sound decides.
FADE = AUDIO_RATE // 20

BRISK = 1.25  # About the most by which a brisk reading is quicker.
_YEAR = re.compile(r"\b(1[1-9])([1-9]\d)\b")  # eSpeak would begin "one thousand, eight hundred".

type Say = Callable[[Sequence[str], bool], list[Floats]]


def work(task: Task) -> None:
    library, voice = task.library, task.library.home.settings.voice
    chapters = task.job.subject == speech.CHAPTERS

    def engine(texts: Sequence[str], brisk: bool = False) -> list[Floats]:
        task.report(0)
        texts = [_YEAR.sub(r"\1 \2", text) if has_words(text) else UNTITLED for text in texts]
        return speak(voice, texts, brisk=brisk)

    def say(texts: Sequence[str], brisk: bool) -> list[Floats]:
        sounds = sparing_the_rest(partial(engine, brisk=brisk), texts)
        return [engine([UNTITLED])[0] if said is None else said for said in sounds]

    while lines := speech.unspoken(library, voice, BATCH, chapters=chapters):
        files = {}
        for line, samples in fitted(say, lines, voice):
            with blank_tape(AUDIO_RATE) as tape:
                tape.append(samples)
                write_opus(Levelled(tape).blocks(), task.scratch / "speech.opus")
            files[line] = media.store(library, task.scratch / "speech.opus")
        speech.save_speech(library, voice, files)
        if chapters:  # Other work that has come meanwhile goes before the next batch.
            jobs.repeat(library, task.job, delay_s=0)
            return


def fitted(say: Say, lines: Sequence[Line], voice: str = "") -> Iterator[tuple[Line, Floats]]:
    """Yield each line's sound. One that overruns its limit is said again briskly, and then in fewer words."""
    texts = {line: TAIL.join(readable(part, voice) for part in line.text.split(TAIL)) for line in lines}
    texts = {
        line: shortened(text, int(line.within_s * LETTERS_A_SECOND)) if line.within_s else text
        for line, text in texts.items()
    }
    brisk = False
    while texts:
        tried, texts = texts, {}
        for (line, text), said in zip(tried.items(), say(list(tried.values()), brisk), strict=True):
            samples, room = trimmed(said), int(line.within_s * AUDIO_RATE)
            if not room:
                yield line, np.concatenate([said, BREATH])
            elif len(samples) <= room:
                yield line, samples
            elif not brisk:
                texts[line] = shortened(text, int(len(text) * BRISK * room / len(samples)))
            elif len(fewer := shortened(text, len(text) * room // len(samples))) < len(text):
                texts[line] = fewer
            else:  # One endless word.
                yield line, samples[:room] * np.minimum(np.arange(room, 0, -1, dtype=np.float32) / FADE, 1)
        brisk = True
