"""Transcribe a voice note."""

from newscomm_server.analysis.prepare import analyze_tape
from newscomm_server.audio.decode import AudioError
from newscomm_server.library.notes import audio_of, save_text
from newscomm_server.stages.workers.task import Refused, Task
from newscomm_server.words import sound
from newscomm_server.words.spotting import listen
from newscomm_shared.notes import LONGEST_S


def work(task: Task) -> None:
    library, settings = task.library, task.library.home.settings
    try:
        with sound.levelled(audio_of(library, task.job.subject)) as tape:
            if tape.duration_s > 2 * LONGEST_S:
                raise Refused("it is longer than a box can record")
            words = listen(
                tape,
                analyze_tape(tape),
                size=settings.whisper,
                threads=task.allowed_cores,
                progress=task.report,
            )
    except AudioError as error:
        raise Refused(str(error)) from None
    text = "".join(word.text for word in words).strip()
    save_text(library, task.job.subject, text)
