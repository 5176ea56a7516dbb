"""The self-test's checks of the microphone and the recogniser."""

import time
from itertools import islice

import numpy as np

from newscomm_device.player.meanings import Intent, Vocabulary
from newscomm_device.voice.endpoint import RATE
from newscomm_device.voice.microphone import BLOCK_S, microphone
from newscomm_device.voice.recogniser import LULL_S, PAUSE_S, Recogniser
from newscomm_shared.errors import NewsCommError

LONGEST_WAIT_S = 2.0  # After this a driver says it again, or looks down.


def check_microphone(device: str | None, *, attended: bool) -> str:
    if not attended:
        with microphone(device) as blocks:
            if not any(block.any() for block in islice(blocks, round(1 / BLOCK_S))):
                raise NewsCommError("it gives only silence; unmute it with alsamixer")
        return "it gives sound; nobody spoke"
    recogniser = Recogniser()
    recogniser.prepare("command", Vocabulary())
    with microphone(device) as blocks:
        print('     Say "next story".', flush=True)
        meaning = recogniser.listen(blocks, "command", Vocabulary())
    if meaning.intent != Intent.NEXT_STORY:
        raise NewsCommError(
            f"heard {meaning.text or meaning.intent}; move it nearer, or raise it in alsamixer"
        )
    return f'heard "{meaning.text}"'


def time_recogniser() -> str:
    # A buzz that swells like syllables is as slow to decode as a command of its length.
    time_s = np.arange(RATE * 3 // 2) / RATE
    buzz = ((time_s * 120 % 1 - 0.5) * np.sin(np.pi * 4 * time_s) ** 2 * 8000).astype(np.int16)
    start_s = time.monotonic()
    recogniser = Recogniser()
    recogniser.prepare("command", Vocabulary())
    loaded_s = time.monotonic()
    recogniser.listen([np.pad(buzz, RATE // 4)], "command", Vocabulary())
    wait_s = max(PAUSE_S, LULL_S + time.monotonic() - loaded_s)
    found = f"loads in {loaded_s - start_s:.1f} s and answers {wait_s:.1f} s after the last word"
    if wait_s > LONGEST_WAIT_S:
        raise NewsCommError(f"{found}; this board is too slow for voice commands")
    return found
