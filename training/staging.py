"""Imagines what the analysis would hear in a script: pauses, music, and voices that it sometimes confuses.

Stations differ, so each staging draws its own habits. In many, a new story gets no longer a pause.
"""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from newscomm_server.analysis.onsets import Onset
from newscomm_shared.structure import Turn
from training.programmes import Programme


class Staging(NamedTuple):
    onsets: list[Onset]
    turns: list[Turn]
    sentences: list[int]  # The onset of each.


def stage(programme: Programme, chance: np.random.Generator) -> Staging:
    def between(low: float, high: float) -> float:
        return float(np.exp(chance.uniform(np.log(low), np.log(high))))

    usual_s, spread, pace = between(0.25, 2), chance.uniform(0.1, 0.45), between(0.85, 1.4)
    if chance.random() < 0.2:  # An editor or a machine has made every pause the same.
        spread = 0.02
    story_factor = 1 if chance.random() < 0.3 else between(1.15, 2.8)
    change_factor, breath_factor, clause_factor = between(0.6, 1.5), between(0.18, 0.9), between(0.5, 4)
    has_stings, has_bed = chance.random() < 0.15, chance.random() < 0.1
    idents_s = {story.start_s for story in programme.stories}

    def onset(now_s: float, pause_s: float, music_s: float = 0) -> Onset:
        pause_s = pause_s * (pause_s >= 0.15)
        pause_s = max(pause_s, music_s + 0.3) if music_s else pause_s
        loud_s = (
            pause_s * chance.uniform(0.2, 1) if has_bed else chance.choice([0, 0.1, 0.4], p=[0.8, 0.17, 0.03])
        )
        return Onset(now_s + pause_s, pause_s, min(max(loud_s, music_s * chance.uniform(0.5, 1)), pause_s))

    onsets, turns, sentences, now_s = [], [], [], 0.0
    voices = _voices_heard(programme, chance)
    for index, (sentence, voice) in enumerate(zip(programme.sentences, voices, strict=True)):
        is_first = programme.firsts[index] or sentence.start_s in idents_s
        is_change = index and sentence.speaker != programme.sentences[index - 1].speaker
        factor = (story_factor if is_first else 1) * (change_factor if is_change else 1)
        # A report may open with the sound of its scene, and a feature may have interludes.
        is_report = is_change and not programme.is_talk and sentence.speaker != programme.sentences[0].speaker
        is_stray = chance.random() < (0.05 if is_report else 0.0015)
        is_sting = sentence.start_s in programme.stings_s or (
            has_stings and is_first and chance.random() < 0.9
        )
        pause_s = chance.lognormal(np.log(usual_s * factor), spread + 0.2 * is_change)
        sentences.append(len(onsets))
        onsets.append(onset(now_s, pause_s, between(0.7, 6) if is_sting or is_stray else 0))
        start_s = now_s = onsets[-1].time_s
        left_s = (sentence.end_s - sentence.start_s) * pace
        while left_s > (clause_s := between(1.2, 6) * clause_factor) + 1:
            onsets.append(
                onset(now_s + clause_s, max(chance.lognormal(np.log(usual_s * breath_factor), spread), 0.15))
            )
            now_s, left_s = onsets[-1].time_s, left_s - clause_s
        now_s += left_s
        turns.append(Turn(start_s, now_s, voice))
    return Staging(onsets, turns, sentences)


def _voices_heard(programme: Programme, chance: np.random.Generator) -> list[str]:
    merging, splitting = chance.uniform(0, 0.35), chance.choice([0, 0.03, 0.15])
    heard: list[str] = []
    for voice, run in groupby(programme.sentences, lambda sentence: sentence.speaker):
        count = len(list(run))
        if heard and voice not in heard and chance.random() < merging * (1 if count < 3 else 0.4):
            voice = heard[-1] if chance.random() < 0.7 else str(chance.choice(heard))
        heard += [voice.lower() if chance.random() < splitting else voice] * count
        if chance.random() < splitting * count / 10:
            heard[-1] = "stray"
    return heard
