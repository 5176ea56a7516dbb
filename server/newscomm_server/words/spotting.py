"""Find typed words in any file."""

from collections.abc import Callable, Sequence

from newscomm_server.audio.tape import Tape
from newscomm_server.settings import usable_cores
from newscomm_server.words import edges, matching
from newscomm_server.words.sound import Sound, on_tape
from newscomm_server.words.transcript import Occurrence, Word
from newscomm_server.words.whisper import transcribe
from newscomm_server.words.windows import phrases_of
from newscomm_shared.structure import Structure


def listen(
    tape: Tape,
    structure: Structure,
    *,
    size: str,
    language: str | None = None,
    threads: Callable[[], int] = usable_cores,
    progress: Callable[[float], object] = lambda share: None,
) -> list[Word]:
    """Transcribe level 16 kHz samples, given what the analysis found in them."""
    phrases = phrases_of(structure)
    return transcribe(
        on_tape(tape), phrases, size=size, language=language, threads=threads, progress=progress
    )


def spot(
    sound: Sound, said: Sequence[Word], words: Sequence[str], *, inflected: bool = True
) -> list[Occurrence]:
    return [
        Occurrence(
            *edges.realigned(sound, said, match),
            match.entry,
            "".join(word.text for word in said[match.first : match.last + 1]).strip(' .,?!"'),
        )
        for match in matching.find([word.text for word in said], words, inflected=inflected)
    ]
