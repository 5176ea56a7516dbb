"""A stage that renders the titles and prompts that boxes are waiting for."""

import numpy as np

from newscomm_server.audio.encode import write_opus
from newscomm_server.audio.level import Levelled
from newscomm_server.audio.synthesis import speak
from newscomm_server.audio.tape import blank_tape
from newscomm_server.library import media
from newscomm_server.work.worker import Task
from newscomm_shared.toc import AUDIO_RATE

BATCH = 40  # Starting Piper costs as much as speaking three titles.
BREATH = np.zeros(AUDIO_RATE // 4, np.float32)  # Sets it apart from what follows.


def work(task: Task) -> None:
    library, voice = task.library, task.library.home.settings.voice
    while rows := library.rows(
        "SELECT text FROM speech WHERE voice = ? AND name IS NULL LIMIT ?", voice, BATCH
    ):
        texts, files = [row["text"] for row in rows], []
        for samples in speak(voice, texts):
            with blank_tape(AUDIO_RATE) as tape:
                tape.append(np.concatenate([samples, BREATH]))
                write_opus(Levelled(tape).blocks(), task.scratch / "speech.opus")
            files.append(media.store(library, task.scratch / "speech.opus"))
        with library.change():
            for text, file in zip(texts, files, strict=True):
                query = "UPDATE speech SET name = ?, size = ? WHERE voice = ? AND text = ?"
                library.run(query, file.name, file.size, voice, text)
        task.report(0)
