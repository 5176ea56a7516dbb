"""A stage that transcribes a voice note."""

from newscomm_server.audio.decode import AudioError
from newscomm_server.manager.notes import audio_of
from newscomm_server.words import sound
from newscomm_server.words.spotting import listen
from newscomm_server.work.worker import Refused, Task
from newscomm_shared.notes import LONGEST_S


def work(task: Task) -> None:
    library, settings = task.library, task.library.home.settings
    try:
        with sound.levelled(audio_of(library, task.job.subject)) as tape:
            if tape.duration_s > 2 * LONGEST_S:
                raise Refused("it is longer than a box can record")
            words = listen(tape, size=settings.whisper, threads=settings.threads, progress=task.report)
    except AudioError as error:
        raise Refused(str(error)) from None
    text = "".join(word.text for word in words).strip()
    library.run("UPDATE notes SET text = ? WHERE id = ? AND size", text, task.job.subject)
