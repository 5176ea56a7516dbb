"""Say what a box's bleep list is holding back, and for about how long."""

from newscomm_server.library.boxes import Box
from newscomm_server.library.database import Library
from newscomm_server.library.words_work import Unchecked, unchecked

# Times real time on one core. The base model's is measured; the others go by their size.
_SPEEDS = {"tiny": 40, "base": 20, "small": 6}
_MOST_CORES = 4  # More may help less.
_CHECK_S = 3  # To find the listed words in one transcript.


def held_back(library: Library, box: Box) -> str:
    """Return a few sentences, or nothing if all that is in its outbox can be played."""
    if not (held := unchecked(library, box.unchecked)):
        return ""
    settings, count = library.home.settings, len(held)
    words = (
        f"{count} of {len(box.planned)} recordings {'is' if count == 1 else 'are'} held back "
        "until checked against the bleep list."
    )
    if not settings.whisper and not all(one.has_transcript for one in held):
        return f"{words} That needs transcripts, which server.toml turns off."
    speed = _SPEEDS[settings.whisper or "base"] * min(settings.cores, _MOST_CORES)

    def work_s(one: Unchecked) -> float:
        return _CHECK_S + (0 if one.has_transcript else one.duration_s * (1 - one.progress) / speed)

    if coming := [one for one in held if not one.obstacle]:
        words += f" First comes {coming[0].name!r}, in {_roughly(work_s(coming[0]))}."
        if len(coming) > 1:
            words += f" All will take {_roughly(sum(map(work_s, coming)))}."
    if stuck := [one for one in held if one.obstacle]:
        words += f" {len(stuck)} cannot be checked for now, such as {stuck[0].name!r}: {stuck[0].obstacle}."
    return words


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return "about a minute"
    return f"about {seconds / 60:.0f} minutes" if seconds < 5400 else f"about {seconds / 3600:.0f} hours"
