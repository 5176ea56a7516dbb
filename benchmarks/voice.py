"""Score the recogniser, clean and in road noise."""

import sys
import time
from argparse import ArgumentParser
from dataclasses import replace
from itertools import chain, count

import numpy as np

from benchmarks import voice_cases as cases
from benchmarks.targets import Targets, heading, row
from benchmarks.voice_takes import VOICES, synthetic
from newscomm_device.player.meanings import Intent, Vocabulary
from newscomm_device.voice.decoder import Decoder
from newscomm_device.voice.endpoint import RATE, until_silence
from newscomm_device.voice.recogniser import LIMITS, LONGEST_S, PAUSE_S, Recogniser
from newscomm_device.voice.word_network import network
from newscomm_server.words.pronounce import pronounce

CONDITIONS = {"clean": None, "noise": 10}
OTHER_WORDS = ("down", "go", "left", "off", "on", "right", "up")
NOTHING = (Intent.OTHER, Intent.SILENCE)
TRIES = 3


class Car:
    """Says things to a recogniser, and notes how late each answer would be in real time."""

    def __init__(self, snr_db):
        self.snr_db, self.seeds, self.recogniser, self.late_s = snr_db, count(), Recogniser(), []
        self.box = Vocabulary(
            sources=cases.SOURCES,
            interests=cases.INTERESTS,
            episodes=cases.EPISODES,
            lists=cases.LISTS,
            pronunciations=pronounce(cases.SOURCES + cases.INTERESTS + cases.LISTS),
        )

    def blocks(self, samples):
        return cases.in_the_car(samples, self.snr_db, next(self.seeds))

    def say(self, samples, step="command", vocabulary=None):
        blocks, vocabulary = self.blocks(samples), vocabulary or self.box
        self.recogniser.prepare(step, vocabulary)
        behind_s, since_s = 0.0, time.thread_time()

        def arriving():
            nonlocal behind_s, since_s
            for block in blocks:
                behind_s = max(behind_s + time.thread_time() - since_s - len(block) / RATE, 0)
                since_s = time.thread_time()
                yield block

        meaning = self.recogniser.listen(arriving(), step, vocabulary)
        if meaning.intent not in NOTHING and vocabulary is self.box:
            self.late_s.append(behind_s + time.thread_time() - since_s)
        return meaning


def succeeds(meanings, wanted):
    """A driver tries again after a refusal or a wrong guess that is doubted. A wrong action fails."""
    for meaning in meanings:
        if (meaning.intent, meaning.value) == wanted:
            return True
        if meaning.intent not in NOTHING and not meaning.doubtful:
            break
    return False


def synthetic_commands(car, tuning):
    first, tasks, texts = [], [], cases.part(cases.COMMANDS, tuning)
    for voice in VOICES:
        for text, samples in zip(texts, synthetic(voice, texts), strict=True):
            meaning, wanted = car.say(samples), cases.COMMANDS[text]
            first.append((meaning.intent, meaning.value) == wanted)
            again = (car.say(*synthetic(voice, [text], take)) for take in range(1, TRIES))
            tasks.append(succeeds(chain([meaning], again), wanted))
    return first, tasks


def is_sure(meaning):
    return meaning.intent not in NOTHING and not meaning.doubtful


def everyday_commands(car, tuning):
    """Return rows of: Whisper heard the take, the box was right, the box acted at once."""
    rows = []
    for text, samples, is_clear in cases.everyday(tuning):
        meaning = car.say(samples)
        rows.append((is_clear, (meaning.intent, meaning.value) == cases.EVERYDAY[text], is_sure(meaning)))
    return np.array(rows)


def absent_episodes(car, tuning):
    """Return whether each was right, and whether the box would play another at once."""
    box = replace(car.box, episodes=cases.NEAR_EPISODES)
    wanted = {f"episode {words}": number for words, number in cases.ABSENT_EPISODES.items()}
    heard = [(car.say(x, "command", box), wanted[text]) for text, x in cases.in_turn(wanted, tuning)]
    return [(one.value == number, is_sure(one) and one.value in box.episodes) for one, number in heard]


def real_phrases(car, tuning):
    decoder, results = Decoder(), []
    decoder.add("orders", network(*cases.order_grammar()), {})
    for samples, slots in cases.orders(tuning):
        speech = np.concatenate([*until_silence(car.blocks(samples), pause_s=PAUSE_S, longest_s=LONGEST_S)])
        fit = decoder.fit("orders", measured := decoder.measure(speech, trust_mean=False))
        is_right = all(value.strip() in " ".join(fit.words) for value in slots.values())
        results.append(is_right and decoder.misfits(fit, measured)[0] <= LIMITS["command"][1])
    return results


def episodes(car, tuning):
    first, tasks = [], []
    for takes in zip(
        *(cases.spliced(cases.EPISODES * 2, tuning, seed) for seed in range(TRIES)), strict=True
    ):
        wanted = (Intent.VALUE, int(takes[0][1]))
        meaning = car.say(takes[0][0], "episode")
        first.append((meaning.intent, meaning.value) == wanted)
        tasks.append(
            succeeds(chain([meaning], (car.say(again, "episode") for again, _ in takes[1:])), wanted)
        )
    return first, tasks


def figures(car, tuning):
    """Yield each task's name, voices, results, and the least and most share that meet its target."""

    def accepted(pieces):
        return [car.say(samples).intent not in NOTHING for samples in pieces]

    answers = [
        car.say(samples, "yes-no").intent == word for samples, word in cases.words(("yes", "no"), tuning)
    ]
    yield "Yes or no", "real", answers, (0.98, 1)
    first, tasks = synthetic_commands(car, tuning)
    yield "Commands, first try", "synthetic", first, (0.9, 1)
    yield "Commands, within three tries", "synthetic", tasks, (0.97, 1)
    clear, right, sure = everyday_commands(car, tuning).T
    yield "Everyday takes that Whisper hears when clean", "synthetic", clear, None
    yield "Everyday commands, first try", "synthetic", right[clear], (0.9, 1)
    yield "The same, with no question asked", "synthetic", (right & sure)[clear], None
    yield "The same, wrong with no question", "synthetic", (sure & ~right)[clear], None
    yield "Everyday commands, garbled takes too", "synthetic", right, None
    stops = [car.say(samples).intent == Intent.PAUSE for samples, _ in cases.words(("stop",), tuning)]
    yield '"Stop"', "real", stops, None
    absent = absent_episodes(car, tuning)
    yield "An episode that is not on the box", "synthetic", [right for right, _ in absent], None
    yield "The same, another played with no question", "synthetic", [played for _, played in absent], None
    guesses = [is_sure(car.say(samples)) for _, samples in cases.in_turn(cases.UNFINISHED, tuning)]
    yield "Near commands acted on with no question", "synthetic", guesses, None
    yield "Coffee orders, first try", "real", real_phrases(car, tuning), (0.9, 1)
    talk = [samples for samples, _ in cases.words(OTHER_WORDS, tuning) + cases.orders(tuning)[:10]]
    talk += cases.excerpts("speakers", 2, tuning) + cases.excerpts("meetings", 2, tuning)
    yield "Other talk accepted", "real", accepted(talk), (0, 0.02)
    lone = [samples for samples, _ in cases.words(("yes", "no"), tuning)] + cases.lone_digits(tuning)
    yield "A lone yes, no or digit accepted", "real", accepted(lone), (0, 0.02)
    cuts = [x for folder in ("speakers", "broadcasts", "meetings") for x in cases.cuts(folder, 6, tuning)]
    yield "Talk of a word to a sentence accepted", "real", accepted(cuts), (0, 0.02)
    chatter = [x for voice in VOICES for x in synthetic(voice, cases.part(cases.CHATTER, tuning))]
    yield "Other talk accepted", "synthetic", accepted(chatter), (0, 0.02)
    remarks = accepted(cases.remarks(tuning))
    yield "Remarks of a word or two accepted", "synthetic", remarks, (0, 0.02)
    bumps = [cases.brown(RATE * n // 5, n) * np.hanning(RATE * n // 5) / 10 for n in range(1, 11)]
    yield "Music and bumps accepted", "none", accepted(cases.excerpts("music", 5, tuning) + bumps), (0, 0.02)
    first, tasks = episodes(car, tuning)
    yield "Episode among 50, first try", "real", first, None if car.snr_db else (0.9, 1)
    yield "Episode among 50, within three tries", "real", tasks, (0.97, 1)
    sevens = cases.spliced(np.random.default_rng(3).integers(10**6, 10**7, 20), tuning)
    free = [car.say(samples, "episode", Vocabulary()).text == number for samples, number in sevens]
    yield "Seven free digits (published: 92.4%)", "real", free, None


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="use the half that settings were chosen on")
    parser.add_argument("--only", choices=CONDITIONS)
    args, targets = parser.parse_args(), Targets()
    for condition in [args.only] if args.only else CONDITIONS:
        car = Car(CONDITIONS[condition])
        heading("Task", "Voices", condition.capitalize())
        for task, voices, results, limits in figures(car, args.tuning):
            share = np.mean(results)
            row(task, voices, f"{share:.1%} ({sum(results)} of {len(results)})")
            if limits:
                targets.check(limits[0] <= share <= limits[1], f"{task}, {voices}, {condition}: {share:.1%}")
        median, high, most = np.percentile(car.late_s, [50, 95, 100]) * 1000
        row(
            "Answer after the closing silence",
            "all",
            f"median {median:.0f}, 95% {high:.0f}, most {most:.0f} ms",
        )
        targets.check(most <= 150, f"Every answer within 150 ms, {condition}: {most:.0f} ms")
    return targets.report()


if __name__ == "__main__":
    sys.exit(main())
