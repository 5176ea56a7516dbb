"""`newscomm device hear`: try the recogniser on sound files."""

import sys
from collections.abc import Iterable
from pathlib import Path

from newscomm_device.home import Home
from newscomm_device.player.meanings import Intent, Meaning, Step, vocabulary_of
from newscomm_device.store.shelf import load_shelf
from newscomm_device.voice.microphone import blocks_of
from newscomm_device.voice.recogniser import Recogniser
from newscomm_shared.cli import print_json
from newscomm_shared.errors import NewsCommError

STEPS: dict[str, Step] = {"command": "command", "yes-no": "yes-no", "digits": "episode"}


def hear(home: Home, paths: Iterable[Path], expect: str, *, as_json: bool) -> int:
    """Print a line for each file, and return the exit status."""
    recogniser, vocabulary, status = Recogniser(), vocabulary_of(load_shelf(home)), 0
    for path in paths:
        try:
            meaning = recogniser.listen(blocks_of(path), STEPS[expect], vocabulary)
        except NewsCommError as error:
            status = 1
            print(f"newscomm: {error}", file=sys.stderr)
            if as_json:
                print_json(file=str(path), text=None, error=str(error))
            continue
        text = _text(meaning)
        if as_json:
            print_json(file=str(path), **vars(meaning) | {"text": text})
        else:
            print(f"{path}: {text or f'({meaning.intent})'}{' (doubtful)' * meaning.doubtful}")
    return status


def _text(meaning: Meaning) -> str | None:
    if meaning.intent in (Intent.YES, Intent.NO):
        return str(meaning.intent)
    return (meaning.text.removeprefix("episode ") if meaning.intent == Intent.VALUE else meaning.text) or None
