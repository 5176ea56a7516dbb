"""Render the names and prompts that boxes are waiting for."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from newscomm_server.audio.batches import sparing_the_rest
from newscomm_server.audio.encode import write_opus
from newscomm_server.audio.level import Levelled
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

type Say = Callable[[Sequence[str]], list[Floats]]


def work(task: Task) -> None:
    library, voice = task.library, task.library.home.settings.voice
    chapters = task.job.subject == speech.CHAPTERS

    def engine(texts: Sequence[str]) -> list[Floats]:
        task.report(0)
        return speak(voice, [text.replace(TAIL, " ") if has_words(text) else UNTITLED for text in texts])

    def say(texts: Sequence[str]) -> list[Floats]:
        return [engine([UNTITLED])[0] if said is None else said for said in sparing_the_rest(engine, texts)]

    while lines := speech.unspoken(library, voice, BATCH, chapters=chapters):
        files = {}
        for line, samples in fitted(say, lines):
            with blank_tape(AUDIO_RATE) as tape:
                tape.append(samples)
                write_opus(Levelled(tape).blocks(), task.scratch / "speech.opus")
            files[line] = media.store(library, task.scratch / "speech.opus")
        speech.save_speech(library, voice, files)
        if chapters:  # Other work that has come meanwhile goes before the next batch.
            jobs.repeat(library, task.job, delay_s=0)
            return


def fitted(say: Say, lines: Sequence[Line]) -> Iterator[tuple[Line, Floats]]:
    """Yield each line's sound. One that overruns its limit is said again, in fewer words."""
    texts = {
        line: shortened(line.text, int(line.within_s * LETTERS_A_SECOND)) if line.within_s else line.text
        for line in lines
    }
    while texts:
        tried, texts = texts, {}
        for (line, text), said in zip(tried.items(), say(list(tried.values())), strict=True):
            samples, room = trimmed(said), int(line.within_s * AUDIO_RATE)
            if not room:
                yield line, np.concatenate([said, BREATH])
            elif len(samples) <= room:
                yield line, samples
            elif len(fewer := shortened(text, len(text) * room // len(samples))) < len(text):
                texts[line] = fewer
            else:  # One endless word.
                yield line, samples[:room] * np.minimum(np.arange(room, 0, -1, dtype=np.float32) / FADE, 1)
