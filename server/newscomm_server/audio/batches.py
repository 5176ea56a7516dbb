"""Give a speech engine many texts at once, so that none can spoil it for the others."""

import logging
import re
import signal
import subprocess
from collections.abc import Callable, Sequence

from newscomm_shared.errors import NewsCommError
from newscomm_shared.terminal import harmless

log = logging.getLogger(__name__)
_ORDINARY = "Hello."


class EngineError(NewsCommError):
    """The engine failed. It, or one of the texts, may be at fault."""


def as_line(text: str) -> str:
    """eSpeak would save the last of two closing dots, and begin the next text with the word "dot"."""
    return re.sub(r"\.\.+$", ".", " ".join(harmless(text).split()))


def run_engine(name: str, command: Sequence[str], given: str, limit_s: float) -> str:
    """Return what a program prints."""
    try:
        done = subprocess.run(
            command, input=given, capture_output=True, encoding="utf-8", errors="replace", timeout=limit_s
        )
    except subprocess.TimeoutExpired:
        raise EngineError(f"{name} took longer than {limit_s:g} s") from None
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"exit code {done.returncode}"
        # A full disk or a lack of memory is no text's fault, even if a shorter text gets through.
        is_machine = done.returncode == -signal.SIGKILL or "[Errno " in done.stderr
        raise (NewsCommError if is_machine else EngineError)(f"{name} failed: {cause}")
    return done.stdout


def sparing_the_rest[Result](
    engine: Callable[[Sequence[str]], Sequence[Result]], texts: Sequence[str]
) -> list[Result | None]:
    """Return each text's result, or None where the text itself defeats the engine."""
    try:
        return list(engine(texts))
    except EngineError as error:
        if len(texts) > 1:
            half = len(texts) // 2
            return sparing_the_rest(engine, texts[:half]) + sparing_the_rest(engine, texts[half:])
        engine([_ORDINARY])  # If this fails too, the engine is at fault.
        log.warning("Cannot say %r: %s", texts[0], error)
        return [None]
