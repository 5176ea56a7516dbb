"""Spoils a transcript as Whisper does: wrong names, lost and stray stops, and dropped words."""

import random
import re
from dataclasses import replace

from newscomm_server.words.transcript import Sentence
from training.programmes import Programme


def with_misheard(programmes: list[Programme]) -> list[Programme]:
    """Add a spoiled copy of each scripted programme. The talks are a recogniser's work already."""
    return programmes + [misheard(one) for one in programmes if not one.is_talk]


def misheard(programme: Programme) -> Programme:
    chance, spoiled = random.Random(programme.name), []
    carelessness = chance.uniform(0.5, 1.5) * (1 if programme.language == "en" else 2)
    for sentence, is_first in zip(programme.sentences, programme.firsts, strict=True):
        text = re.sub(r"\w{4,}", lambda word: _heard(word[0], chance, carelessness), sentence.text)
        sentence = sentence._replace(text=re.sub('["\u201c\u201d]', "", text))
        luck = chance.random() / carelessness
        if spoiled and luck < 0.05:
            last = spoiled[-1]._replace(text=spoiled[-1].text.rstrip(".\u3002"))
            if is_first or luck < 0.02:  # The stop is lost, but a pause still parts them.
                text = (
                    sentence.text if chance.random() < 0.8 else sentence.text[0].lower() + sentence.text[1:]
                )
                spoiled[-1:] = last, sentence._replace(text=text)
            else:
                spoiled[-1] = last._replace(end_s=sentence.end_s, text=f"{last.text}, {sentence.text}")
        else:
            spoiled += _broken(sentence, chance) if luck < 0.15 else [sentence]
    return replace(programme, sentences=spoiled)


def _heard(word: str, chance: random.Random, carelessness: float) -> str:
    if len(word) > 20 or chance.random() > carelessness * (0.1 if word[0].isupper() else 0.025):
        return word
    place = chance.randrange(1, len(word))
    return word[:place] + chance.choice([" ", "", chance.choice(word[1:])]) + word[place + 1 :]


def _broken(sentence: Sentence, chance: random.Random) -> list[Sentence]:
    places = [gap.end() for gap in re.finditer("[ \uff0c\u3001]", sentence.text[:-8]) if gap.end() > 12]
    if not places:
        return [sentence]
    start_s, end_s, speaker, text = sentence
    place = chance.choice(places)
    first, second, at_s = (
        text[:place].rstrip(" ,"),
        text[place:],
        start_s + (end_s - start_s) * place / len(text),
    )
    first += "." * (chance.random() < 0.75)
    second = second[0].upper() + second[1:] if chance.random() < 0.6 else second
    return [Sentence(start_s, at_s, speaker, first), Sentence(at_s, end_s, speaker, second)]
