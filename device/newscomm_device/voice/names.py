"""The names on a box, each as one word to the decoder, so that nothing in a name is read as grammar."""

import re
import zlib
from typing import NamedTuple

from newscomm_device.player.meanings import Vocabulary

# The grammar has its own "my" and "list", which may be said or not.
_AROUND = re.compile(r"(?i)^my | list$")
_AROUND_PHONES = {"my": "^M AY ", "list": " L IH S T$"}
_TAKEN = ("book", "audiobook", "audio book", "notes")  # "Play my book" is never the book list.


class Name(NamedTuple):
    text: str
    spoken: str
    ways: tuple[str, ...]  # Each as phones.

    @property
    def word(self) -> str:
        """The decoder cannot forget a word, so a new pronunciation needs a new one."""
        return f"name_{zlib.crc32(ascii(self).encode())}"


def by_rule(vocabulary: Vocabulary) -> dict[str, list[Name]]:
    """Return what can be said for each of the grammar's rules. A name with no pronunciation cannot."""

    def sayable(texts: tuple[str, ...]) -> list[Name]:
        return [Name(text, text, ways) for text in texts if (ways := vocabulary.pronunciations.get(text))]

    cores = [_AROUND.sub("", text).lower() for text in vocabulary.lists]
    lists = [
        _core(name) if cores.count(_AROUND.sub("", name.text).lower()) == 1 else name
        for name in sayable(vocabulary.lists)
    ]
    return {
        "source": sayable(vocabulary.sources),
        "interest": sayable(vocabulary.interests),
        "list": lists,
        "bare_list": [name for name in lists if name.spoken.lower() not in _TAKEN],
    }


def _core(name: Name) -> Name:
    """Return "My shopping list" as it is said in "add to shopping"."""
    ways = name.ways
    for word in _AROUND.findall(name.text):
        ways = tuple(re.sub(_AROUND_PHONES[word.strip().lower()], "", way) for way in ways)
    return Name(name.text, _AROUND.sub("", name.text), ways)
