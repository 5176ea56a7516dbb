"""Listen once, on a thread, and tell the loop what was heard. The microphone is open only meanwhile."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from newscomm_device.home import Home
from newscomm_device.player.held_note import HeldNote
from newscomm_device.player.meanings import Intent, Meaning
from newscomm_device.player.messages import Listen, Understood
from newscomm_device.store.notes import notes_on_box, save_note
from newscomm_device.store.shelf import load_shelf
from newscomm_device.voice.endpoint import RATE, until_silence
from newscomm_device.voice.recogniser import Recogniser
from newscomm_shared.errors import NewsCommError
from newscomm_shared.notes import LONGEST_S

log = logging.getLogger(__name__)

Blocks = Iterable[NDArray[np.int16]]
Microphone = Callable[[], AbstractContextManager[Blocks]]
NOTE_PAUSE_S = 2.5  # People stop to think while they dictate.


class Ear:
    def __init__(self, home: Home, tell: Callable[[Understood], None]) -> None:
        self._home, self._tell = home, tell
        self._turn = threading.Lock()  # A cancelled turn lets go of the microphone before the next opens it.

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser()

    def start(
        self, request: Listen, microphone: Microphone, is_wanted: Callable[[], bool]
    ) -> threading.Thread:
        thread = threading.Thread(
            target=self._run, args=(request, microphone, is_wanted), name="ear", daemon=True
        )
        thread.start()
        return thread

    def _run(self, request: Listen, microphone: Microphone, is_wanted: Callable[[], bool]) -> None:
        meaning = None
        notes: tuple[HeldNote, ...] = ()
        try:
            with self._turn:
                if request.step != "note":  # The tone sounds only when the box is ready to hear.
                    self._recogniser.prepare(request.step, request.vocabulary)
                with microphone() as sound:
                    blocks = self._announced(takewhile(lambda _: is_wanted(), sound), request)
                    if request.step == "note":
                        meaning = self._record_note(blocks, request)
                    else:
                        meaning = self._recogniser.listen(blocks, request.step, request.vocabulary)
            if meaning.intent is Intent.PLAY_NOTES:
                notes = notes_on_box(self._home, load_shelf(self._home))
        except (NewsCommError, OSError) as error:
            log.warning("Cannot listen: %s", error)
        finally:
            self._tell(Understood(request.take, meaning, notes=notes))

    def _announced(self, blocks: Blocks, request: Listen) -> Iterator[NDArray[np.int16]]:
        self._tell(Understood(request.take, None, ready=True))
        yield from blocks

    def _record_note(self, blocks: Blocks, request: Listen) -> Meaning:
        """A key or the ignition ends a note, and what was said by then is kept."""
        if not (speech := list(until_silence(blocks, pause_s=NOTE_PAUSE_S, longest_s=LONGEST_S))):
            return Meaning(Intent.SILENCE)
        save_note(
            self._home, np.concatenate(speech), RATE, request.recording, request.position_s, request.list_name
        )
        return Meaning(Intent.YES)
