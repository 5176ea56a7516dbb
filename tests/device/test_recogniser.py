import json
import subprocess
import sys
from dataclasses import replace
from itertools import product
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.voice_cases import brown, in_the_car
from benchmarks.voice_takes import VOICES, read, synthetic
from newscomm_device.checks import voice as checks
from newscomm_device.player.meanings import Intent, Vocabulary
from newscomm_device.settings import DisplaySettings, Settings, SyncSettings, VoiceSettings
from newscomm_device.voice import numbers
from newscomm_device.voice.endpoint import RATE, until_silence
from newscomm_device.voice.grammar import STEPS, Grammar
from newscomm_device.voice.microphone import blocks_of, microphone
from newscomm_device.voice.recogniser import Recogniser
from newscomm_device.voice.word_network import END, network
from newscomm_server.audio.synthesis import speak
from newscomm_shared.cli import main
from newscomm_shared.errors import NewsCommError
from newscomm_shared.toc import AUDIO_RATE

BOX = Vocabulary(
    sources=("The Night Ferry", "(unsayable | <name>)"),
    episodes=(0, 7, 142, 1005),
    interests=("climate",),
    lists=("My shopping list", "climate", "The Night Ferry", "book list", "unsayable"),
    pronunciations={
        "The Night Ferry": ("DH AH N AY T F EH R IY",),
        "climate": ("K L AY M AH T",),
        "My shopping list": ("M AY SH AA P IH NG L IH S T",),
        "book list": ("B UH K L IH S T",),
    },
)
TEXTS = ["play The Night Ferry", "go back two minutes", "cancel", "turn left at the lights"]


@pytest.fixture(scope="module")
def speech():
    return dict(zip(TEXTS, synthetic(VOICES[0], TEXTS), strict=True))


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser()


def walk(arcs, random):
    state, words = 0, []
    while state != END:
        _, state, word = random.choice([arc for arc in arcs if arc[0] == state])
        words += [word.rstrip("~")] * bool(word)
    return words


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("vocabulary", [BOX, Vocabulary()], ids=["box", "empty"])
def test_all_that_can_be_heard_has_a_meaning(step, vocabulary):
    grammar, dice = Grammar(step, vocabulary), Random(0)
    arcs = grammar.arcs()
    for words in (walk(arcs, dice) for _ in range(300)):
        assert grammar.meaning(words, doubtful=False).intent != Intent.OTHER, words


@given(st.integers(0, 20_000), st.randoms(use_true_random=False))
def test_every_wording_of_a_number_reads_back(number, random):
    for wording in numbers.wordings(number):
        assert numbers.numerals(" ".join(walk(network(wording, {}), random))) == str(number)


@pytest.mark.parametrize(
    ("said", "intent", "value"),
    [
        ("go back", Intent.BACK, None),
        ("go back a minute and a half please", Intent.BACK, 90),
        ("rewind two and a half minutes", Intent.BACK, 150),
        ("skip ahead half an hour", Intent.FORWARD, 1800),
        ("skip a couple of minutes", Intent.FORWARD, 120),
        ("go to one hour and twenty five minutes", Intent.GO_TO, 5100),
        ("go to minute twenty five", Intent.GO_TO, 1500),
        ("go to the start", Intent.GO_TO, 0),
        ("play a program", Intent.PLAY_SOURCE, None),
        ("play an episode", Intent.PLAY_EPISODE, None),
        ("episode one forty two", Intent.PLAY_EPISODE, 142),
        ("episode nine oh nine", Intent.PLAY_EPISODE, 909),
        ("episode two thousand three hundred and six", Intent.PLAY_EPISODE, 2306),
        ("episode twenty twenty four", Intent.PLAY_EPISODE, 2024),
        ("skip", Intent.NEXT_STORY, None),
        ("next part", Intent.NEXT_CHAPTER, None),
        ("play the next episode", Intent.NEXT_EPISODE, None),
        ("play", Intent.RESUME, None),
        ("play my notes", Intent.PLAY_NOTES, None),
        ("the headlines", Intent.HEADLINES, None),
        ("tell me more about that story", Intent.MORE, None),
        ("follow this", Intent.FOLLOW, None),
        ("find climate", Intent.FIND, "climate"),
        ("add to climate", Intent.RECORD_NOTE, "climate"),
        ("play my book list", Intent.PLAY_NOTES, "book list"),
    ],
)
def test_phrases_carry_their_values(said, intent, value):
    grammar = Grammar("command", BOX)
    words = {name.spoken: word for word, name in grammar.names.items()}
    meaning = grammar.meaning([words.get(word, word) for word in said.split()], doubtful=False)
    assert (meaning.intent, meaning.value) == (intent, value)


@given(st.integers(1, 9999), st.randoms(use_true_random=False))
def test_any_episode_can_be_asked_for_in_any_wording(number, random):
    grammar = Grammar("episode", Vocabulary())
    for wording in numbers.wordings(number):
        assert grammar.meaning(walk(network(wording, {}), random), doubtful=False).value == number


def test_lists_that_differ_only_by_the_word_list_stay_apart():
    said = {"shopping": ("SH AA P IH NG",), "shopping list": ("SH AA P IH NG L IH S T",)}
    names = Grammar("command", Vocabulary(lists=tuple(said), pronunciations=said)).names
    assert {name.text: name.ways for name in names.values()} == said


def hear(recogniser, texts, box=BOX):
    """Piper's steady reading is the same each time."""
    sounds = [
        soxr.resample(one, AUDIO_RATE, RATE) / 2
        for one in speak(VOICES[0], [f"{text}." for text in texts], steady=True)
    ]
    return [recogniser.listen(in_the_car(sound, 10), "command", box) for sound in sounds]


def test_short_commands_and_lists_are_told_from_their_neighbours(recogniser):
    wanted = {
        "skip": (Intent.NEXT_STORY, None),
        "next": (Intent.NEXT, None),
        "yes": (Intent.OTHER, None),
        "water": (Intent.OTHER, None),
        "add to shopping": (Intent.RECORD_NOTE, "My shopping list"),
        "play my shopping list": (Intent.PLAY_NOTES, "My shopping list"),
        "play my book": (Intent.PLAY_BOOK, None),
        "play my book list": (Intent.PLAY_NOTES, "book list"),
        "play The Night Ferry": (Intent.PLAY_SOURCE, "The Night Ferry"),
        "add to The Night Ferry": (Intent.RECORD_NOTE, "The Night Ferry"),
    }
    heard = [(meaning.intent, meaning.value) for meaning in hear(recogniser, wanted)]
    assert dict(zip(wanted, heard, strict=True)) == wanted


def test_the_box_is_not_sure_of_words_that_were_not_said(recogniser):
    texts = ["episode forty", "episode forty-two", "episode one four three", "take a"]
    forty, listed, near, unfinished = hear(recogniser, texts, replace(BOX, episodes=(42, 142)))
    assert (forty.value, listed.value, listed.doubtful) == (40, 42, False)
    assert near.value == 143 or near.doubtful
    assert unfinished.intent == Intent.OTHER or unfinished.doubtful


def test_a_teen_on_the_box_is_asked_about_since_forty_sounds_the_same(recogniser):
    heard = hear(recogniser, ["episode fourteen", "episode twelve"], replace(BOX, episodes=(12, 14)))
    assert [(meaning.value, meaning.doubtful) for meaning in heard] == [(14, True), (12, False)]


def test_everyday_phrases_that_begin_like_a_command_are_other_talk(recogniser):
    heard = hear(recogniser, ["next door", "next week", "play my music", "take a"])
    assert [meaning.intent for meaning in heard] == [Intent.OTHER] * 4


def test_names_that_come_later_do_not_disturb_the_comparison_with_talk(recogniser, speech):
    names = {"".join(three): (f"{' IY '.join(three)} OW",) for three in product("BDGKLMN", repeat=3)}
    box = replace(BOX, sources=(*BOX.sources, *names), pronunciations=BOX.pronunciations | names)
    heard = [recogniser.listen(in_the_car(speech[TEXTS[n]], 10), "command", box).intent for n in (0, 3)]
    assert heard == [Intent.PLAY_SOURCE, Intent.OTHER]


@pytest.mark.parametrize("snr_db", [None, 10])
def test_commands_are_understood_and_other_talk_is_not(recogniser, speech, snr_db):
    heard = [recogniser.listen(in_the_car(speech[text], snr_db), "command", BOX) for text in TEXTS]
    assert [(meaning.intent, meaning.value) for meaning in heard] == [
        (Intent.PLAY_SOURCE, "The Night Ferry"),
        (Intent.BACK, 120),
        (Intent.CANCEL, None),
        (Intent.OTHER, None),
    ]


@pytest.mark.parametrize("seconds", [1, 2, 3])
def test_a_gust_of_wind_is_no_command(recogniser, seconds):
    gust = brown(16_000 * seconds, seconds) * np.hanning(16_000 * seconds) / 10
    assert recogniser.listen(in_the_car(gust, None), "command", BOX).intent == Intent.OTHER


@pytest.mark.parametrize("step", STEPS)
def test_cancel_works_at_every_step(recogniser, speech, step):
    assert recogniser.listen(in_the_car(speech["cancel"], 10), step, Vocabulary()).intent == Intent.CANCEL


def test_a_sync_changes_what_can_be_named(recogniser, speech):
    blocks = in_the_car(speech[TEXTS[0]], None)
    boxes = [BOX, replace(BOX, sources=(), lists=()), BOX]
    assert [recogniser.listen(blocks, "command", box).value for box in boxes] == [
        "The Night Ferry",
        None,
        "The Night Ferry",
    ]


def test_listening_waits_through_the_tone_and_stops_after_the_speech(recogniser, speech):
    tone = 0.3 * np.sin(2 * np.pi * 1568 * np.arange(RATE // 8) / RATE)
    blocks = iter(in_the_car(np.concatenate([tone, np.zeros(2 * RATE), speech[TEXTS[1]]]), 10))
    assert recogniser.listen(blocks, "command", BOX).value == 120
    assert len(list(blocks)) >= 10


def test_the_road_alone_is_silence(recogniser):
    road = np.split((brown(20 * RATE, 0) * 3000).astype(np.int16), 200)
    assert recogniser.listen(blocks := iter(road), "command", BOX).intent == Intent.SILENCE
    assert len(list(blocks)) == 150
    assert not list(until_silence(road, pause_s=2, longest_s=60))


def test_a_note_keeps_its_pauses_and_has_a_limit(speech):
    words = speech[TEXTS[3]]
    note = np.concatenate([words, np.zeros(RATE), words])
    blocks = in_the_car(np.pad(note, 2 * RATE), 10)
    kept = np.concatenate([*until_silence(blocks, pause_s=2, longest_s=60)])
    assert abs(len(kept) - len(note)) < 0.6 * RATE
    assert kept.tobytes() in np.concatenate(blocks).tobytes()
    assert sum(map(len, until_silence(blocks, pause_s=2, longest_s=1))) < 1.4 * RATE


def test_hear_needs_no_box_and_goes_on_past_a_bad_file(tmp_path, speech, capsys):
    stereo = np.stack([soxr.resample(speech[TEXTS[1]], RATE, 44_100)] * 2, axis=1)
    soundfile.write(tmp_path / "back.wav", stereo, 44_100)
    soundfile.write(tmp_path / "empty.wav", np.zeros(0), RATE)
    (tmp_path / "text.wav").write_text("not sound")
    files = [str(tmp_path / f"{name}.wav") for name in ("text", "missing", "empty", "back")]
    assert main(["device", "hear", *files, "--json", "--home", str(tmp_path / "none")]) == 1
    lines = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [line["text"] for line in lines] == [None, None, None, TEXTS[1]]
    assert ["error" in line for line in lines] == [True, True, False, False]
    assert not (tmp_path / "none").exists()


def test_real_voices_say_yes_no_and_narrow_digits(tmp_path, data, capsys):
    digits = [read(data / "digits" / f"{word}_jackson_0.flac") for word in ("nine", "one", "seven")]
    soundfile.write(tmp_path / "digits.wav", np.concatenate(digits), RATE)
    answers = [min((data / "commands").glob(f"{word}_*")) for word in ("yes", "no")]
    for files, expect in ((answers, "yes-no"), ([tmp_path / "digits.wav"], "digits")):
        main(["device", "hear", *map(str, files), "--expect", expect, "--json", "--home", str(tmp_path)])
    assert [json.loads(line)["text"] for line in capsys.readouterr().out.splitlines()] == ["yes", "no", "917"]


def test_a_48_khz_microphone_is_converted_and_closed(monkeypatch, recogniser, speech):
    sound, events = soxr.resample(np.pad(speech["cancel"], RATE), RATE, 48_000)[:, None], []

    def card(rate, frames, *_, **__):
        blocks = iter(np.split(sound, range(frames, len(sound), frames)))
        return SimpleNamespace(
            start=lambda: events.append(rate),
            close=lambda: events.append("closed"),
            read=lambda _: (next(blocks), False),
        )

    rates = {"default_samplerate": 48_000.0}
    fake = SimpleNamespace(InputStream=card, query_devices=lambda *_: rates, PortAudioError=OSError)
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    with microphone("USB") as blocks:
        assert recogniser.listen(blocks, "command", BOX).intent == Intent.CANCEL
    assert events == [48_000, "closed"]


def test_missing_parts_are_named(monkeypatch, tmp_path):
    with pytest.raises(NewsCommError, match="no microphone"), microphone("no such card"):
        pass
    with pytest.raises(NewsCommError, match="No such file"):
        next(blocks_of(tmp_path / "gone.wav"))
    monkeypatch.setitem(sys.modules, "pocketsphinx", None)
    with pytest.raises(NewsCommError, match="need pocketsphinx"):
        Recogniser()


def test_the_selftest_says_when_a_board_is_too_slow(monkeypatch):
    monkeypatch.setattr(checks, "LONGEST_WAIT_S", 0)
    with pytest.raises(NewsCommError, match=r"answers \d+\.\d s after .* too slow"):
        checks.time_recogniser()


def test_a_box_without_a_microphone_loads_no_recogniser():
    code = "import sys, newscomm_device.daemon.main, newscomm_device.checks.selftest; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pocketsphinx", "soxr", "newscomm_device.voice.recogniser"} & set(loaded)


def test_turning_voice_on_gives_talk_a_pin_that_is_free():
    def talk_pin(**tables):
        return Settings(sync=SyncSettings(server="host:"), **tables).buttons.get("talk")

    on = VoiceSettings(enabled=True)
    assert (talk_pin(), talk_pin(voice=on), talk_pin(voice=on, buttons={"talk": 16})) == (None, 4, 16)
    assert talk_pin(voice=on, display=DisplaySettings(wiring="parallel")) is None
