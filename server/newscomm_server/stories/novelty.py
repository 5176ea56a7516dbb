"""Whether a retelling has anything new. Rules catch the changes that the entailment model overlooks."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, product

from newscomm_server.stories.credits import without_credits
from newscomm_server.stories.entailment import follows, is_everyday, is_known
from newscomm_server.stories.figures import in_figures
from newscomm_server.stories.mishearings import are_one, mended
from newscomm_server.stories.outcomes import outcomes
from newscomm_server.stories.terms import COMMON, is_english, sound, stem, words

_SURE, _LIKELY = 0.9, 0.5
_NEAR = 5  # Words, from a verb to whoever does it or has it done to them.
_LONGEST = 4000  # Characters. Whatever is longer is no item of a bulletin.
_LONGEST_RUN = 8  # Sentences.
# Whisper adds, drops and swaps these.
_SLIGHT = re.compile(r"\b(?:[Tt]he|[Aa]nd?|a|^A|(?<=[.,] )A) (?!few|little)")
_SHORT_FORMS = {
    r"\bwon't": "will not",
    r"\bcan(?:'t|not)\b": "can not",
    "n't": " not",
    "'ve": " have",
    "'ll": " will",
    "'re": " are",
    r"'s(?= been\b)": " has",
    r"'d(?= been\b)": " had",
}
# Words that are a fact by themselves. The names of days and months count as names.
_FACTS = re.compile(
    r"""today|tonight|tomorrow|yesterday|overnight|noon|midnight|morning|afternoon|evening|night|weekend|spring|summer|autumn
    |winter|(minute|hour|day|week|month|year|decade|dollar|pound|euro|mile|kilomet(re|er))s?|again|twice|half
    |dozens|hundreds|thousands|millions|billions|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth""",
    re.VERBOSE,
)
_PHRASES = (
    r"\b(?:more than|over|at least|above) (\d+)",
    r"\b(?:less than|fewer than|under|nearly|almost) (\d+)",
    r"\b(?:last|this|next) (?:night|week|weekend|month|year)\b",
)
_MAYBE = r"may|might|could|threaten\w* to"
_WILL = r"will|would|(?:is|are|due|set|expected|going|plans?|about) to|(?:is|are) (?:expected|due|going)"
_DONE = r"\b(?:has|have) (?:(?:been|now|just|already) )*\w+"
_SPLICE = r", (?=(?:and|but|the|an?|it|he|she|they|there) )"
_IRREGULAR = "was|were|rose|fell|won|lost|beat|left|took|made|met|held|began|went|found|struck"
_PAST = rf"\b(?!expected)(?:\w{{2,}}ed|{_IRREGULAR})\b"
# Words that change a sentence by coming or going.
_LOADED = re.compile(
    r"not?|never|without|against|if|unless|may|might|could|expected|likely|alleged(?:ly)?|suspected|former|all"
)
_PEOPLES = {"irish": "ireland", "french": "france", "dutch": "netherlands", "welsh": "wales"}
_PEOPLES |= {"spanish": "spain", "danish": "denmark", "swiss": "switzerland", "norwegian": "norway"}


def is_all_known(story: str, heard: str) -> bool:
    """Each has a sentence a line. Raises ModelError."""
    if not (words(story) and words(heard)) or max(len(story), len(heard)) > _LONGEST:
        return False
    if not is_english(story, heard):
        return {_letters(one) for one in story.splitlines()} <= {_letters(one) for one in heard.splitlines()}
    known = _plain(heard).splitlines()
    if not _unrepeated(_plain(story).splitlines(), known):
        return True  # With no need of the model.
    claims = _claims(_plain(story), _plain(heard))
    rules = _has_new_outcome, _is_surer, _swaps_roles, _has_new_fact
    is_changed = any(rule(one, known) for rule in rules for one in claims)
    return not is_changed and all(_is_implied(one, known) for one in claims)


def _plain(text: str) -> str:
    text = in_figures(text.replace("\u2019", "'"))
    for short, whole in _SHORT_FORMS.items():
        text = re.sub(short, whole, text)
    return text


def _letters(text: str) -> str:
    """What is left without spaces, capitals and punctuation, except the kinds that change a meaning."""
    return re.sub(r"(?<!\d)[\s,.]|[\s,.](?!\d)|(?<=\w)-(?!\d)|[\"'!:;\u201c\u201d]", "", text.casefold())


def _claims(story: str, heard: str) -> list[str]:
    """The sentences that are left to judge, once mishearings, repeats and credits are gone."""
    lines, known = _spelt_as(mended(story, heard, _is_weighty), heard).splitlines(), heard.splitlines()
    # Where the stops differ, a credit may be plain on one side only.
    return _unrepeated(without_credits(_unrepeated(lines, known)), without_credits(known))


def _unrepeated(lines: Sequence[str], known: Sequence[str]) -> list[str]:
    """Leave out whole sentences that were heard, wherever Whisper put the stops among them."""
    heard = {said for _, said in _runs(known)}
    repeated = {n for run, said in _runs(lines) if said in heard for n in run}
    return [line for n, line in enumerate(lines) if n not in repeated]


def _runs(lines: Sequence[str]) -> Iterator[tuple[range, str]]:
    for first in range(len(lines)):
        for stop in range(first + 1, min(first + _LONGEST_RUN, len(lines)) + 1):
            yield range(first, stop), _letters(_SLIGHT.sub("", " ".join(lines[first:stop])))


def _is_weighty(text: str) -> bool:
    """Such words are never taken for a mishearing."""
    said = words(text.lower())
    return any(one[0].isdigit() or _FACTS.fullmatch(one) or _LOADED.fullmatch(one) for one in said)


def _spelt_as(story: str, heard: str) -> str:
    """Spell each name as it was spelt before, even if it was then one word and is now two."""
    said, told = words(heard), words(story)
    names = {sound(one): one for one in said if one[0].isupper() and len(one) > 3}
    for first, second in pairwise(told):
        if first[0].isupper() and (name := names.get(sound(first + second))):
            story = story.replace(f"{first} {second}", name)

    def as_before(name: str) -> str:
        if name.islower() and is_known(name):
            return name
        misheard = (one for one in names.values() if one not in told and are_one(name, one))
        return name if name in said else names.get(sound(name)) or next(misheard, name)

    return re.sub(r"\b[A-Za-z]\w{3,}", lambda one: as_before(one[0]), story)


def _stems(text: str) -> list[str]:
    return [stem(one) for one in words(text) if one.lower() not in COMMON]


def _has_new_fact(claim: str, known: Sequence[str]) -> bool:
    """A number, a bound on one, a time or a name."""
    text = " ".join(known).lower()
    said = {one.removesuffix("s") for one in words(text)}
    for place, word in enumerate(words(claim)):
        if word.lower().removesuffix("s") in said or (word[0].isupper() and _is_form_of(word, words(text))):
            continue
        is_name = word[0].isupper() and word != "I" and (place or not is_everyday(word))
        if is_name or word[0].isdigit() or (_FACTS.fullmatch(word.lower()) and f"{word}-old" not in claim):
            return True
    return any(set(re.findall(one, claim.lower())) - set(re.findall(one, text)) for one in _PHRASES)


def _has_new_outcome(claim: str, known: Sequence[str]) -> bool:
    # Where one thing rises and another falls, the model loses track of which.
    return {"up", "down"} <= (told := outcomes(claim)) or not told <= outcomes(" ".join(known))


def _is_form_of(name: str, said: Sequence[str]) -> bool:
    """Britain for British, and the other way round."""

    def is_people_of(people: str, land: str) -> bool:
        root = re.fullmatch(r"(.{3,}?)(?:ian|an|ish|ese|i)s?", people)
        return _PEOPLES.get(people) == land or bool(root and re.fullmatch(f"{root[1]}.{{0,3}}", land))

    return any(is_people_of(name.lower(), one) or is_people_of(one, name.lower()) for one in said)


def _is_surer(claim: str, known: Sequence[str]) -> bool:
    """What might happen now will, or what was to happen now has."""
    done = " ".join(re.findall(_DONE, claim))
    for hedge in (_MAYBE, f"{_MAYBE}|{_WILL}"):
        open_, settled = set[str](), set[str]()
        for sentence in known:
            before, *rests = re.split(rf"\b(?:{hedge})\b", sentence)
            settled.update(_stems(before))
            for rest in rests:
                open_.update(_stems(re.split("[,;]| after | because ", rest)[0])[:2])
        is_hedged = re.search(rf"\b(?:{hedge})\b", claim)
        stated = done if is_hedged else re.sub(r"\bto \w+ (?:the |an? )?\w+", "", claim)
        if (open_ - settled).intersection(_stems(stated)):
            return True
    # The verb may be another, as in "is expected" and "has been called".
    # Whisper runs sentences together, so a past tense in another clause proves nothing.
    closest = _grounds(claim, [clause for one in known for clause in re.split(_SPLICE, one)])[0]
    is_past = re.search(_PAST, closest) and not re.search(rf"\b(?:{_MAYBE}|{_WILL})\b", closest)
    return not (is_past or re.search(_DONE, closest)) and bool(
        set(_stems(done)) - set(_stems(" ".join(known)))
    )


def _swaps_roles(claim: str, known: Sequence[str]) -> bool:
    """Two names change sides of a word though its voice is the same, or the other way round."""
    acts = {act for sentence in known for act in _acts(sentence)}
    claimed = set(_acts(claim))
    if " by " in claim:  # A passive may not look like its verb, as with "bought".
        acts, claimed = ({(doer, "", done_to) for doer, _, done_to in one} for one in (acts, claimed))
    return any((done_to, verb, doer) in acts for doer, verb, done_to in claimed - acts)


def _acts(sentence: str) -> Iterator[tuple[str, str, str]]:
    said = words(sentence)
    names = [(n, stem(one)) for n, one in enumerate(said) if one[0].isupper() and one.lower() not in COMMON]
    for place, word in enumerate(said):
        if word.islower() and word not in COMMON:
            before = [(n, name) for n, name in names if place - _NEAR <= n < place][-2:]
            after = [(n, name) for n, name in names if place < n <= place + _NEAR][:2]
            for (first, left), (last, right) in product(before, after):
                yield (right, stem(word), left) if "by" in said[first:last] else (left, stem(word), right)


def _is_implied(claim: str, known: Sequence[str]) -> bool:
    grounds = _grounds(claim, known)
    return _edits_are_harmless(claim, grounds[0]) and any(follows(claim, one) >= _SURE for one in grounds)


def _edits_are_harmless(claim: str, source: str) -> bool:
    """In a long sentence the model misses one changed word, so each small edit is judged close up."""
    old, new = words(source), words(claim)
    steps = SequenceMatcher(None, [*map(stem, old)], [*map(stem, new)], autojunk=False).get_opcodes()
    same = [0, *(stop - first if kind == "equal" else 0 for kind, first, stop, *_ in steps), 0]
    for n, (kind, old_first, old_stop, first, stop) in enumerate(steps):
        gone, come = old[old_first:old_stop], new[first:stop]
        if kind == "equal" or same[n] + same[n + 2] < 4 or max(len(gone), len(come)) > 3:
            continue
        if _load(gone) != _load(come):
            return False
        if _stems(" ".join(gone)) and _stems(" ".join(come)):
            before, after = new[max(first - 3, 0) : first], new[stop : stop + 3]
            was, now = (" ".join([*before, *one, *after]) for one in (gone, come))
            if min(follows(now, was), follows(was, now)) < _LIKELY:
                return False
    return True


def _load(said: Sequence[str]) -> list[str]:
    return [re.sub(_MAYBE, "may", one.lower()) for one in said if _LOADED.fullmatch(one.lower())]


def _grounds(claim: str, known: Sequence[str]) -> list[str]:
    """The model reads a short text best. So it gets the closest sentence, then those that cover the rest."""
    left, chosen, grounds = set(_stems(claim)), set[int](), []
    for _ in range(3):
        shared = [len(left.intersection(_stems(one))) for one in known]
        chosen.add(best := shared.index(max(shared)))
        left -= set(_stems(known[best]))
        grounds.append(" ".join(known[n] for n in sorted(chosen)))
    # The lead says whom the rest is about.
    return list(dict.fromkeys([*grounds, " ".join(known[n] for n in sorted({0, *chosen}))]))
