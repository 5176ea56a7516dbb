"""Who is speaking, and for which station, is no news. These forms leave no room for a sentence."""

import re
from collections.abc import Sequence

from newscomm_server.stories.entailment import is_known
from newscomm_server.stories.outcomes import outcomes
from newscomm_server.stories.terms import words

_NAME = r"[A-Z][\w.'-]*(?:,? [A-Z][\w.'-]*){0,3}"
_PERSON = r"[A-Z][\w'-]+(?: [A-Z][\w'-]+){1,2}"
_STATION = rf"(?:the )?{_NAME},? (?:News|Radio(?: news)?)"
_FORMS = (
    rf"I'm {_PERSON}",
    rf"(?:[Tt]his is |[Ff]or |[Ff]rom |{_PERSON}, )?{_STATION}",
    rf"[Yy]ou are listening to (?:the )?{_NAME}(?: news)?",
    rf"[Rr]eporting (?:by remote|(?:from|for|in) {_NAME})",
    rf"{_NAME} (?:reporting|has more|has the (?:story|details))(?: from {_NAME})?",
    rf"(?:We get m|M)ore from {_NAME}",
    r"(?:And t|T)hat's the (?:latest )?news",
    r"Thank(?:s| you) for listening",
    r"Good (?:morning|afternoon|evening|night)",
)
_FORM = f"(?:{'|'.join(_FORMS)})"
_CREDIT = re.compile(rf"{_FORM}(?:,? {_FORM}){{0,2}}(?: in {_NAME})?[.,!]?")
# Whisper makes the likes of "A piece" of an agency's initials.
_HANDOVER = re.compile(rf"^(?:An? \w+,? )?{_NAME} reports(?: from {_PERSON}| from \w+)?(?:[,:] |[.,:]?$)")
_LONGEST = 90


def without_credits(lines: Sequence[str]) -> list[str]:
    kept = [rest for one in lines if (rest := _HANDOVER.sub("", one)) and not _is_credit(rest)]
    return kept[:-1] if kept and _is_signature(kept[-1]) else kept


def _is_credit(line: str) -> bool:
    return len(line) < _LONGEST and bool(_CREDIT.fullmatch(line)) and not outcomes(line)


def _is_signature(line: str) -> bool:
    """A reporter's name and town. A headline in capitals has commoner words."""
    said = words(line)
    is_names = 3 <= len(said) <= 4 and all(map(str.istitle, said)) and not outcomes(line)
    return is_names and not all(map(is_known, said[:2]))
