"""Render the titles and prompts that boxes are waiting for."""

from collections.abc import Sequence

import numpy as np

from newscomm_server.audio.batches import sparing_the_rest
from newscomm_server.audio.encode import write_opus
from newscomm_server.audio.level import Levelled
from newscomm_server.audio.synthesis import speak
from newscomm_server.audio.tape import Floats, blank_tape
from newscomm_server.delivery.announce import UNTITLED, has_words
from newscomm_server.library import media, speech
from newscomm_server.stages.workers.task import Task
from newscomm_shared.toc import AUDIO_RATE

BATCH = 40  # Starting Piper costs as much as speaking three titles.
BREATH = np.zeros(AUDIO_RATE // 4, np.float32)  # Sets it apart from what follows.


def work(task: Task) -> None:
    library, voice = task.library, task.library.home.settings.voice

    def say(texts: Sequence[str]) -> list[Floats]:
        task.report(0)
        return speak(voice, [text if has_words(text) else UNTITLED for text in texts])

    while texts := speech.unspoken(library, voice, BATCH):
        files = []
        for said in sparing_the_rest(say, texts):
            samples = say([UNTITLED])[0] if said is None else said
            with blank_tape(AUDIO_RATE) as tape:
                tape.append(np.concatenate([samples, BREATH]))
                write_opus(Levelled(tape).blocks(), task.scratch / "speech.opus")
            files.append(media.store(library, task.scratch / "speech.opus"))
        speech.save_speech(library, voice, dict(zip(texts, files, strict=True)))
