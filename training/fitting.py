"""Fits the nets that `analysis.story_sounds` and `stories.cuts` run."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from newscomm_server.analysis import story_sounds
from newscomm_server.analysis.learned import Net
from newscomm_server.stories.cuts import both_opinions
from newscomm_server.stories.evidence import Evidence
from training.editing import brisk, joined
from training.mishearing import misheard
from training.programmes import Programme
from training.staging import stage

_FOLDS = 4
_CHAPTER_ERROR_S = 3.0  # Publishers type their marks by ear.


def fit_sound(programmes: Sequence[Programme]) -> dict[str, Net]:
    """From scripts that name their voices."""
    chance, rows, truth = np.random.default_rng(1), [], []
    for programme in [*programmes, *map(brisk, programmes)] * 4:
        onsets, turns, sentences = stage(programme, chance)
        # A landing on the ident before a story is right too.
        is_right = programme.firsts | np.isin(programme.times_s, [one.start_s for one in programme.stories])
        # The first story would teach it that any early phrase is likely.
        later = slice(sentences[programme.firsts.argmax()] + 1, None)
        rows.append(story_sounds.evidence(onsets, turns)[later])
        truth.append(np.isin(np.arange(len(onsets)), np.compress(is_right, sentences))[later])
    return {"sound": _layered(np.vstack(rows), np.concatenate(truth), penalty=0.02, rounds=15)}


def fit_words(programmes: Sequence[Programme]) -> dict[str, Net]:
    scripted = [one for one in programmes if not one.is_talk]
    scripted += joined(scripted)
    # The talks are a recogniser's work already.
    return _fit_scripts([*scripted, *(misheard(brisk(one)) for one in scripted)]) | _fit_talk(programmes)


def _fit_scripts(scripted: Sequence[Programme]) -> dict[str, Net]:
    """Each look learns from the one before's answers on programmes that it had not seen."""
    names = sorted({one.name for one in scripted})  # A misheard copy stays with its original.
    folds = [names.index(one.name) % _FOLDS for one in scripted]

    def first_look(some: Sequence[Programme]) -> Net:
        # Opening headlines, and the turns of a one-topic report, sound like new stories when seen up close.
        # They would only blunt this look, so they are left to the next, which knows the setting.
        clear = [(one, one.times_s > one.stories[0].end_s) for one in some if one.style != "report"]
        evidence = [one.clues.of_script().only(rows) for one, rows in clear]
        return _linear(evidence, [one.firsts[rows] for one, rows in clear], penalty=4)

    report = _fit_style(scripted, lambda one: one.style in ("report", "joined"))
    unseeing = [
        first_look([one for one, own in zip(scripted, folds, strict=True) if own != fold])
        for fold in range(_FOLDS)
    ]
    rows = [
        one.clues.in_context(
            unseeing[fold].odds(one.clues.of_script().rows), report.odds(one.clues.of_style().rows)
        )
        for one, fold in zip(scripted, folds, strict=True)
    ]
    context = _layered(
        np.vstack(rows), np.concatenate([one.firsts for one in scripted]), penalty=1, rounds=25
    )
    voiced = [
        (one, context.odds(row))
        for one, row in zip(scripted, rows, strict=True)
        if one.publisher == "practice"
    ]
    return {"script": first_look(scripted), "report": report, "context": context, "both": _fit_both(voiced)}


def _fit_both(judged: Sequence[tuple[Programme, np.ndarray]]) -> Net:
    chance, rows = np.random.default_rng(2), []
    for programme, words in judged:
        onsets, turns, sentences = stage(programme, chance)
        opinions = both_opinions(words, story_sounds.story_odds(onsets, turns)[sentences])[1:]
        rows.append(Evidence(opinions, np.zeros((len(opinions), 0))))
    return _linear(rows, [programme.firsts[1:] for programme, _ in judged], penalty=0.1)


def _fit_talk(programmes: Sequence[Programme]) -> dict[str, Net]:
    def shares(programme: Programme) -> np.ndarray:
        if programme.publisher == "practice":
            return programme.firsts
        near = np.exp(-np.abs(programme.times_s - np.array(programme.stories)[:, 1:]) / _CHAPTER_ERROR_S)
        return (near / near.sum(axis=1, keepdims=True)).sum(axis=0).clip(0, 1)

    talks = [one for one in programmes if one.is_talk]
    return {
        "talk": _linear([one.clues.of_talk() for one in talks], [shares(one) for one in talks], penalty=3),
        "style": _fit_style(programmes, lambda one: one.is_talk),
    }


def _fit_style(programmes: Sequence[Programme], has_it: Callable[[Programme], bool]) -> Net:
    styles = [one.clues.of_style().only(slice(None, None, 20)) for one in programmes]
    truth = [np.full(len(rows.measures), has_it(one)) for one, rows in zip(programmes, styles, strict=True)]
    return _linear(styles, truth, penalty=1)


def _linear(evidence: Sequence[Evidence], truth: Sequence[np.ndarray], *, penalty: float) -> Net:
    """The truth may lie between 0 and 1. The encoder's many columns are held back more than the measures."""
    rows, shares = np.vstack([one.rows for one in evidence]), np.concatenate(truth).astype(float)
    restraint = np.where(np.arange(rows.shape[1]) < evidence[0].measures.shape[1], 3, 12)
    middle, scale = rows.mean(axis=0), (rows.std(axis=0) * restraint + 1e-4).astype(np.float32)
    yes, no = np.flatnonzero(shares > 0.02), np.flatnonzero(shares < 1)
    model = LogisticRegression(alpha=penalty, tol=2e-4, max_iter=300).fit(
        (rows[np.r_[yes, no]] - middle) / scale,
        np.arange(len(yes) + len(no)) < len(yes),
        np.r_[shares[yes], 1 - shares[no]],
    )
    return Net([_unscaled(model.coef_.T, model.intercept_, middle, scale)])


def _layered(rows: np.ndarray, truth: np.ndarray, *, penalty: float, rounds: int, nets: int = 4) -> Net:
    """Average the odds of several small nets, by setting them side by side as one."""
    middle, scale = rows.mean(axis=0), rows.std(axis=0) + 1e-4
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Stopping early is meant.
        models = [
            MLPClassifier(
                (24,), alpha=penalty, learning_rate_init=0.003, max_iter=rounds, random_state=seed
            ).fit((rows - middle) / scale, truth)
            for seed in range(nets)
        ]
    hidden = np.hstack([_unscaled(one.coefs_[0], one.intercepts_[0], middle, scale) for one in models])
    output = np.vstack([*(one.coefs_[1] for one in models), sum(one.intercepts_[1] for one in models)]) / nets
    return Net([hidden, output.astype(np.float32)])


def _unscaled(weights: np.ndarray, biases: np.ndarray, middle: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.vstack([weights / scale[:, None], biases - (middle / scale) @ weights], dtype=np.float32)
