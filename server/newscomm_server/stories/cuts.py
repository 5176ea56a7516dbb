"""Chooses the sentences that begin stories."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from newscomm_server.analysis.learned import Net, load_nets, peaks
from newscomm_server.settings import SourceKind
from newscomm_server.stories.evidence import Clues
from newscomm_server.words.transcript import Sentence

WEIGHTS = Path(__file__).with_name("weights.npz")
_LIKELY = 0.38
_USUAL_ODDS = -2.0  # That a sentence begins a story, by its sound.
_MOST_LIFT = 2.5  # Two voices taking turns sound like a story each, so the sound cannot overrule the words.
_SHORTEST_S = {"news": 6.0, "podcast": 15.0, "book": 90.0}
_TOPIC_S, _SHORTEST_TOPIC_S = 240.0, 90.0  # Talk drifts, so it gets its likeliest turns at a steady rate.
_DRIFT_S = 12.0  # How long a change of topic takes.
_SHORTEST_FIRST_S, GREETING_S = 9.0, 12.0


class Cuts(NamedTuple):
    chances: np.ndarray  # That each sentence begins a story.
    firsts: list[int]  # The sentences that do, in order.


def script_odds(nets: Mapping[str, Net], clues: Clues) -> np.ndarray:
    first_look = nets["script"].odds(clues.of_script().rows)
    return nets["context"].odds(clues.in_context(first_look, nets["report"].odds(clues.of_style().rows)))


def both_opinions(word_odds: np.ndarray, sound_odds: np.ndarray) -> np.ndarray:
    """The sound counts for more on a station whose other stories stand out in it."""
    sound, chances = (sound_odds - _USUAL_ODDS).clip(-3, 5), expit(word_odds)
    sound[0] = chances[0] = 0  # Nothing comes before it.
    habit = ((chances @ sound - chances * sound) / (chances.sum() - chances + 1)).clip(-1, 3)
    return np.column_stack([word_odds, sound, sound.clip(0), sound.clip(3), habit, sound * habit])


def find_cuts(
    sentences: Sequence[Sentence],
    clues: Clues,
    kind: SourceKind,
    sound_odds: np.ndarray | None = None,
) -> Cuts:
    nets, times_s = load_nets(WEIGHTS), [sentence.start_s for sentence in sentences]
    is_talk = (nets["style"].odds(clues.of_style().rows) > 0) | (kind == "book")
    odds = np.where(is_talk, nets["talk"].odds(clues.of_talk().rows), script_odds(nets, clues))
    by_words = expit(odds)
    if sound_odds is not None:
        odds = np.minimum(nets["both"].odds(both_opinions(odds, sound_odds)), odds + _MOST_LIFT)
    chances = expit(odds)
    firsts = peaks(times_s, chances * ~is_talk, least=_LIKELY, apart_s=_SHORTEST_S[kind])
    firsts = sorted([*firsts, *_topics(sentences, chances * is_talk, firsts)])
    return Cuts(chances, _with_the_first(times_s, by_words, firsts))


def _topics(sentences: Sequence[Sentence], chances: np.ndarray, firsts: list[int]) -> list[int]:
    """Return the likeliest changes of topic, beside the clear cuts. Where it is not talk, the chance is 0."""
    times_s = [sentence.start_s for sentence in sentences]
    talk_s = np.diff(times_s, append=sentences[-1].end_s)[chances > 0].clip(0, 30).sum()
    scores = _gathered(times_s, chances)
    scores[firsts] = np.inf
    found = [
        n for n in peaks(times_s, scores, least=1e-9, apart_s=_SHORTEST_TOPIC_S) if np.isfinite(scores[n])
    ]
    return found[: max(round(talk_s / _TOPIC_S) - int(np.count_nonzero(chances[firsts])), 0)]


def _with_the_first(times_s: Sequence[float], chances: np.ndarray, firsts: list[int]) -> list[int]:
    """A greeting is no story, but anything longer before the first cut is one."""
    if len(firsts) > 1 and times_s[firsts[1]] < times_s[0] + _SHORTEST_FIRST_S:
        return firsts[1:]
    earliest_s = times_s[firsts[0]] if firsts else np.inf
    if earliest_s <= times_s[0] + GREETING_S:
        return firsts
    limit_s = min(times_s[0] + 2 * GREETING_S, earliest_s - _SHORTEST_S["news"])
    return [int(chances[: np.searchsorted(times_s, limit_s)].argmax()), *firsts]


def _gathered(times_s: Sequence[float], chances: np.ndarray) -> np.ndarray:
    """Several sentences share in one change of topic. Credit their sum to the likeliest."""
    running = np.insert(chances, 0, 0).cumsum()
    first, stop = (np.searchsorted(times_s, np.add(times_s, by_s)) for by_s in (-_DRIFT_S, _DRIFT_S))
    is_best = [chance >= chances[a:b].max() for chance, a, b in zip(chances, first, stop, strict=True)]
    return np.asarray((running[stop] - running[first]) * is_best)
