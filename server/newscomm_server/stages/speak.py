"""Render the titles and prompts that boxes are waiting for."""

import numpy as np

from newscomm_server.audio.encode import write_opus
from newscomm_server.audio.level import Levelled
from newscomm_server.audio.synthesis import speak
from newscomm_server.audio.tape import blank_tape
from newscomm_server.library import media, speech
from newscomm_server.stages.workers.task import Task
from newscomm_shared.toc import AUDIO_RATE

BATCH = 40  # Starting Piper costs as much as speaking three titles.
BREATH = np.zeros(AUDIO_RATE // 4, np.float32)  # Sets it apart from what follows.


def work(task: Task) -> None:
    library, voice = task.library, task.library.home.settings.voice
    while texts := speech.unspoken(library, voice, BATCH):
        files = []
        for samples in speak(voice, texts):
            with blank_tape(AUDIO_RATE) as tape:
                tape.append(np.concatenate([samples, BREATH]))
                write_opus(Levelled(tape).blocks(), task.scratch / "speech.opus")
            files.append(media.store(library, task.scratch / "speech.opus"))
        speech.save_speech(library, voice, dict(zip(texts, files, strict=True)))
        task.report(0)
