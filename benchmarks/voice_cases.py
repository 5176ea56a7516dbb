"""What the voice benchmark says to the box. Each case is 16 kHz samples and what they should mean."""

import csv
import json
from functools import cache

import numpy as np
import soundfile
import soxr

from benchmarks.places import DATA
from benchmarks.voice_takes import READINGS, VOICES, checked, read, synthetic
from newscomm_device.player.meanings import Intent
from newscomm_device.voice.endpoint import RATE

SOURCES = (
    *("BBC Radio 4", "99% Invisible", "Café Zürich", "The Night Ferry", "Morning Edition", "Science Friday"),
    *("Planet Money", "In Our Time", "Pride and Prejudice", "The Daily", "NPR News Now", "Radiolab"),
)
INTERESTS = ("climate", "football", "interest rates", "Ukraine", "elections")
LISTS = ("shopping", "to do list", "ideas", "football")
EPISODES = (142, *map(int, np.random.default_rng(0).choice(range(143, 1000), 49, replace=False)))
DIGITS = "zero one two three four five six seven eight nine".split()  # noqa: SIM905
_SOUND = (".flac", ".mp3", ".ogg", ".opus")
COMMANDS = {
    **{f"play {name}": (Intent.PLAY_SOURCE, name) for name in SOURCES},
    "play Night Ferry": (Intent.PLAY_SOURCE, "The Night Ferry"),
    **{f"find {name}": (Intent.FIND, name) for name in INTERESTS},
    "go back two minutes": (Intent.BACK, 120),
    "go back thirty seconds": (Intent.BACK, 30),
    "go back fifteen seconds": (Intent.BACK, 15),
    "rewind half a minute": (Intent.BACK, 30),
    "go forward five minutes": (Intent.FORWARD, 300),
    "skip ahead one minute": (Intent.FORWARD, 60),
    "go to minute twenty-five": (Intent.GO_TO, 1500),
    "go to minute eight": (Intent.GO_TO, 480),
    "episode one four two": (Intent.PLAY_EPISODE, 142),
    "play episode a hundred and forty-two": (Intent.PLAY_EPISODE, 142),
    "play a programme": (Intent.PLAY_SOURCE, None),
    "play an episode": (Intent.PLAY_EPISODE, None),
    "go back": (Intent.BACK, None),
    "play the news": (Intent.PLAY_NEWS, None),
    "next story": (Intent.NEXT_STORY, None),
    "previous story": (Intent.PREVIOUS_STORY, None),
    "play faster": (Intent.FASTER, None),
    "play slower": (Intent.SLOWER, None),
    "what is this": (Intent.WHAT_IS_THIS, None),
    "keep this one": (Intent.KEEP, None),
    "delete this one": (Intent.DELETE, None),
    "take a note": (Intent.RECORD_NOTE, None),
    "play my notes": (Intent.PLAY_NOTES, None),
    "help me": (Intent.HELP, None),
    "cancel": (Intent.CANCEL, None),
}
_WORDINGS = {
    Intent.PAUSE: ("pause", "stop", "stop playing"),
    Intent.RESUME: ("play", "resume", "carry on"),
    Intent.NEXT: ("next", "next programme"),
    Intent.PREVIOUS: ("previous", "previous programme"),
    Intent.NEXT_EPISODE: ("next episode",),
    Intent.PREVIOUS_EPISODE: ("previous episode",),
    Intent.NEXT_CHAPTER: ("next chapter", "next part"),
    Intent.PREVIOUS_CHAPTER: ("previous chapter", "previous part"),
    Intent.NEXT_STORY: ("skip", "skip this"),
    Intent.LOUDER: ("louder", "turn it up"),
    Intent.QUIETER: ("quieter", "volume down"),
    Intent.NORMAL_SPEED: ("normal speed",),
    Intent.MARK: ("bookmark this", "add a bookmark"),
    Intent.TIME_LEFT: ("how long is left", "how much time is left"),
    Intent.SAY_AGAIN: ("say that again", "repeat that"),
    Intent.UNDO: ("undo", "undo that"),
    Intent.PLAY_BOOK: ("play my book", "back to my book"),
    Intent.HEADLINES: ("headlines", "play the headlines", "what are the headlines"),
    Intent.MORE: ("more on this", "tell me more"),
    Intent.FOLLOW: ("follow this", "follow that story"),
}
EVERYDAY = {
    **{text: (intent, None) for intent, texts in _WORDINGS.items() for text in texts},
    "add to shopping": (Intent.RECORD_NOTE, "shopping"),
    "add to my shopping list": (Intent.RECORD_NOTE, "shopping"),
    "add to my to do list": (Intent.RECORD_NOTE, "to do list"),
    "add a note to ideas": (Intent.RECORD_NOTE, "ideas"),
    "play my shopping list": (Intent.PLAY_NOTES, "shopping"),
    "read my to do list": (Intent.PLAY_NOTES, "to do list"),
    "play my football list": (Intent.PLAY_NOTES, "football"),
}
# None is on the box, and each is a word or a sound away from one that is.
NEAR_EPISODES = (2, 14, 17, 42, 50, 61, 95, 142, 230, 1005)
ABSENT_EPISODES = {
    "forty": 40,
    "forty-three": 43,
    "seventy": 70,
    "fifteen": 15,
    "sixty": 60,
    "sixteen": 16,
    "ninety": 90,
    "ninety-nine": 99,
    "a hundred and forty": 140,
    "two hundred": 200,
    "twelve": 12,
    "one forty-four": 144,
    "a thousand": 1000,
    "two hundred and thirteen": 213,
}
# A command with a word too few or a wrong one. To act on it without asking is a guess.
UNFINISHED = (
    *("go", "jump", "keep", "delete", "take a", "play my", "go to", "how long", "add to", "normal"),
    *("add to my wish list", "play my music", "next week", "play the blues", "find a garage", "say that"),
)
# Short, and some close to a command: the hardest talk to reject.
CHATTER = (
    *("are we there yet", "turn left at the lights", "what is for dinner", "I need to get petrol"),
    *("keep your seat belt on", "we can go back tomorrow", "did you hear the news", "take the next exit"),
    *("play with your sister", "that was a good story", "where are my keys", "it is cold in here"),
    *("call my mother", "watch out", "good morning", "two coffees please", "what time is it"),
    *("open the window", "he drives faster than me", "thank you"),
)
# A word or two, as the shortest commands are.
REMARKS = (
    *("okay", "hello", "sorry", "what", "really", "maybe", "look", "wait", "nice", "sure", "thanks", "hey"),
    *("oh no", "of course", "not yet", "me too", "over there", "all right", "come on", "who knows"),
    *("later", "water", "coffee", "traffic", "Monday", "seven", "lovely", "careful", "why", "yes"),
    *("shop", "text", "please", "because", "under", "ladder", "obvious", "great", "stuck", "today"),
    *("next door", "bus stop", "be quiet", "how are you", "is it far", "see you again", "nearly home"),
    *("it is your turn", "my back hurts", "that is enough"),
)
# No setting was chosen on these, and many are not among the recogniser's everyday words.
FRESH_REMARKS = (
    *("awesome", "bother", "cheers", "daddy", "exactly", "fine", "goodness", "hurry", "indeed", "lunch"),
    *("nonsense", "pardon", "quickly", "roadworks", "Tuesday", "tired", "whoops", "anyway", "brilliant"),
    *("no", "petrol", "sandwich", "slippers", "police", "horse", "neck", "grey", "ship", "powder", "spot"),
    *("hang on", "no way", "my turn", "good idea", "too late", "sit down", "thank goodness", "up there"),
    *("not again", "go ahead Sam", "so what", "how much", "bless you", "never again", "last night"),
    *("turn right", "poor thing", "I know", "what a day", "keep left"),
)


def part(items, tuning):
    """Every other item was used to choose the recogniser's settings. Figures come from the rest."""
    return list(items)[0 if tuning else 1 :: 2]


def in_turn(texts, tuning):
    """Yield texts and their samples. A text is tuned on in some voices, and measured in the others."""
    for index, voice in enumerate(VOICES):
        some = part(texts, tuning == (index % 2 == 0))
        yield from zip(some, synthetic(voice, some), strict=True)


def everyday(tuning):
    return [one for voice, take in READINGS[tuning] for one in checked(voice, [*EVERYDAY], take)]


def remarks(tuning):
    texts = REMARKS if tuning else FRESH_REMARKS
    return [
        samples
        for index, (voice, take) in enumerate(READINGS[tuning])
        for _, samples, is_clear in checked(voice, part(texts, index % 2 == 0), take)
        if is_clear
    ]


def words(names, tuning):
    paths = [path for path in sorted((DATA / "commands").glob("*.flac")) if path.name.split("_")[0] in names]
    speakers = part(sorted({path.name.split("_")[1] for path in paths}), tuning)
    return [(read(path), path.name.split("_")[0]) for path in paths if path.name.split("_")[1] in speakers]


def orders(tuning):
    with (DATA / "phrases" / "labels.tsv").open() as file:
        rows = part(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE), tuning)
    return [(read(DATA / "phrases" / row["file"]), json.loads(row["slots"])) for row in rows]


def excerpts(folder, count, tuning):
    """Return pieces of 0.7 to 3 s, as long as commands are, from each file."""
    random, pieces = np.random.default_rng(1), []
    for path in part(sorted(p for p in (DATA / folder).iterdir() if p.suffix in _SOUND), tuning):
        with soundfile.SoundFile(path) as file:
            for _ in range(count):
                file.seek(random.integers(file.frames - 3 * file.samplerate))
                piece = file.read(int(random.uniform(0.7, 3) * file.samplerate), "float32", always_2d=True)
                pieces.append(soxr.resample(piece.mean(axis=1), file.samplerate, RATE))
    return pieces


def cuts(folder, count, tuning):
    """Return talk from a word to a sentence long, cut where it is quietest, from each file."""
    random, pieces, frame = np.random.default_rng(4), [], RATE // 50
    for path in part(sorted(p for p in (DATA / folder).iterdir() if p.suffix in _SOUND), tuning):
        with soundfile.SoundFile(path) as file:
            for _ in range(count):
                file.seek(random.integers(file.frames - 4 * file.samplerate))
                piece = file.read(4 * file.samplerate, "float32", always_2d=True).mean(axis=1)
                frames = soxr.resample(piece, file.samplerate, RATE)[: 190 * frame].reshape(-1, frame)
                levels = frames.std(axis=1)
                start = levels[:25].argmin()
                end = start + int(15 * 10 ** random.uniform())  # 0.3 to 3 s, and half are under 1 s.
                pieces.append(frames[start : end + levels[end : end + 12].argmin()].ravel())
    return pieces


def lone_digits(tuning):
    return [samples for samples, _ in spliced([*range(10), *range(1, 10), 0] * 2, tuning)]


def spliced(numbers, tuning, seed=2):
    """Return each number as one speaker's digits, with gaps of up to 0.2 s."""
    random, cases = np.random.default_rng(seed), []
    for index, number in enumerate(map(str, numbers)):
        speaker, pieces = ("george", "jackson", "nicolas", "yweweler")[index % 4], []
        for digit in number:
            take = random.choice(part(range(8), tuning))
            gap = np.zeros(random.integers(RATE // 5), np.float32)
            pieces += [_digit(f"{DIGITS[int(digit)]}_{speaker}_{take}.flac"), gap]
        cases.append((np.concatenate(pieces), number))
    return cases


@cache
def _digit(name):
    return read(DATA / "digits" / name)


def brown(length, seed):
    """Road noise of unit power, falling 6 dB an octave from 20 Hz."""
    hertz = np.fft.rfftfreq(length, 1 / RATE)
    spectrum = np.fft.rfft(np.random.default_rng(seed).normal(size=length))
    noise = np.fft.irfft(spectrum * (hertz >= 20) / np.maximum(hertz, 20), length)
    return noise / noise.std()


def in_the_car(samples, snr_db, seed=0):
    """Return blocks as a microphone would give them, with a wait before the speech and after it."""
    heard = np.pad(samples, (RATE // 2, RATE * 3 // 2))
    if snr_db is not None:
        heard = heard + brown(len(heard), seed) * samples.std() * 10 ** (-snr_db / 20)
    whole = (heard.clip(-1, 1) * 32767).astype(np.int16)
    return np.split(whole, range(RATE // 20, len(whole), RATE // 20))


def order_grammar():
    """Return a grammar for the coffee orders: the only long phrases here that real people speak."""
    slots = {}
    for _, order in orders(True) + orders(False):
        for slot, value in order.items():
            slots.setdefault(slot, set()).add(value.strip())
    rules = {slot: " | ".join(sorted(values)) for slot, values in slots.items()}
    opening = (
        "(can | may) i (get | have) | i (want | would like) | i'd like | (give | get | make | brew) [me]"
    )
    extra = "(<milkAmount> | <sugarAmount>)"
    kind = "[(<size> | <roast> | <numberOfShots>)+]"
    return f"({opening}) [a | an] {kind} <coffeeDrink> [with {extra} [and {extra}]]", rules
