"""How the names on a box are said, in the phones that its recogniser knows."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice, product
from pathlib import Path

from newscomm_server.audio.batches import as_line, run_engine, sparing_the_rest

LONGEST_NAME = 120
MOST_VARIANTS = 4  # From the dictionary, for each phrasing.
_ESPEAK = "newscomm_server.words.espeak"
_START_S, _TEXT_S = 30, 0.1  # Far more than eSpeak needs.
_PHONES = dict(
    pair.split("=")
    for pair in """
    aɪ=AY aʊ=AW eɪ=EY oʊ=OW əʊ=OW ɔɪ=OY tʃ=CH dʒ=JH ɑ=AA ɒ=AA a=AE æ=AE ʌ=AH ə=AH ɐ=AH ɔ=AO o=AO ɛ=EH e=EH
    ɜɹ=ER ɚɹ=ER ɜ=ER ɚ=ER ɪ=IH ᵻ=IH i=IY ʊ=UH u=UW y=UW b=B d=D ð=DH f=F ɡ=G h=HH j=Y k=K x=K l=L ɬ=L m=M n=N
    ŋ=NG p=P ɹ=R r=R s=S ʃ=SH t=T ɾ=T ʔ=T θ=TH v=V w=W z=Z ʒ=ZH
    """.split()  # noqa: RUF001, SIM905
)


def pronounce(names: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Return American and British readings of each name, and the dictionary's if it has every word."""
    phrasings = {name: _phrasings(name) for name in names}
    texts = sorted({text for each in phrasings.values() for text in each})
    ways = {
        text: [*_from_dictionary(text), *map(_from_ipa, readings or ())]
        for text, readings in zip(texts, sparing_the_rest(_in_ipa, texts), strict=True)
    }
    return {
        name: tuple(dict.fromkeys(way for text in each for way in ways[text] if way))
        for name, each in phrasings.items()
    }


def _in_ipa(texts: Sequence[str]) -> list[list[str]]:
    command, lines = [sys.executable, "-P", "-m", _ESPEAK], json.dumps([as_line(text) for text in texts])
    return list(json.loads(run_engine("eSpeak", command, lines, _START_S + _TEXT_S * len(texts))))


def _phrasings(name: str) -> list[str]:
    """People leave out a subtitle, a leading "the" and a closing "podcast"."""
    whole = re.sub(r"[_*]", " ", unicodedata.normalize("NFC", name)[:LONGEST_NAME])
    whole = "".join(letter for letter in whole if unicodedata.category(letter) not in ("So", "Cc", "Cs"))
    found = [whole, re.split(r": | [-–—|] | [(\[]| with ", whole)[0]]  # noqa: RUF001
    found += [re.sub(r"(?i) podcast$", "", text) for text in found if len(text.split()) > 2]
    found += [re.sub(r"(?i)^the ", "", text) for text in found]
    return [text for text in dict.fromkeys(found) if any(map(str.isalnum, text))]


def _from_ipa(reading: str) -> str:
    plain = reading.replace("n\u0329", "ən").replace("ː", "")  # noqa: RUF001
    return " ".join(_PHONES[sound] for sound in re.findall("|".join(_PHONES), plain))


def _from_dictionary(text: str) -> list[str]:
    words = re.findall(r"[^\s,.:!?-]+", text.lower())
    ways = [re.findall(rf"\n{re.escape(word)}(?:\(\d\))? (.*)", _dictionary()) for word in words]
    return [" ".join(way) for way in islice(product(*ways), MOST_VARIANTS)]


@cache
def _dictionary() -> str:
    from pocketsphinx import Config

    return "\n" + Path(Config()["dict"]).read_text("utf-8")
