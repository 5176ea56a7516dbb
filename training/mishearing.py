"""Spoils a transcript as Whisper does: wrong names, lost and stray stops, and dropped words."""

import random
import re
from dataclasses import replace

from newscomm_server.words.transcript import Sentence
from training.programmes import Programme


def misheard(programme: Programme) -> Programme:
    chance, spoiled = random.Random(programme.name), []
    carelessness = chance.uniform(0.5, 1.5) * (1 if programme.language == "en" else 2)
    for sentence, is_first in zip(programme.sentences, programme.firsts, strict=True):
        text = re.sub(r"\w{4,}", lambda word: _heard(word[0], chance, carelessness), sentence.text)
        sentence = sentence._replace(text=re.sub('["\u201c\u201d]', "", text))
        luck = chance.random() / carelessness
        # It runs on most often from something short, such as a sign-off.
        if spoiled and luck < (0.25 if spoiled[-1].end_s - spoiled[-1].start_s < 3.5 else 0.07):
            stop = chance.choice([",", ",", ""])
            last = spoiled.pop()
            last = last._replace(text=last.text.rstrip(".\u3002") + stop)
            text = sentence.text if chance.random() < 0.6 else sentence.text[0].lower() + sentence.text[1:]
            if is_first or chance.random() < 0.7:  # A pause still parts them.
                spoiled += last, sentence._replace(text=text)
            else:
                spoiled.append(last._replace(end_s=sentence.end_s, text=f"{last.text} {text}"))
        else:
            spoiled += _broken(sentence, chance) if chance.random() < 0.2 * carelessness else [sentence]
    return replace(programme, sentences=spoiled)


def _heard(word: str, chance: random.Random, carelessness: float) -> str:
    if len(word) > 20 or chance.random() > carelessness * (0.2 if word[0].isupper() else 0.035):
        return word
    place = chance.randrange(1, len(word))
    return word[:place] + chance.choice([" ", "", chance.choice(word[1:])]) + word[place + 1 :]


def _broken(sentence: Sentence, chance: random.Random) -> list[Sentence]:
    """At a comma, where a speaker paused; or anywhere, by a stray stop."""
    start_s, end_s, speaker, text = sentence
    is_stray = chance.random() < 0.35
    gaps = re.finditer(" " if is_stray else "[,\uff0c\u3001] ?", text[:-12])
    if not (places := [gap.end() for gap in gaps if gap.end() > 12]):
        return [sentence]
    place = chance.choice(places)
    first, second = text[:place].strip(), text[place:]
    if is_stray:
        first, second = first.rstrip(",") + "." * (chance.random() < 0.7), second[0].upper() + second[1:]
    at_s = start_s + (end_s - start_s) * place / len(text)
    return [Sentence(start_s, at_s, speaker, first), Sentence(at_s, end_s, speaker, second)]
