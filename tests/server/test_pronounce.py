import subprocess

import pytest
import soundfile

from benchmarks.voice_cases import VOICES, in_the_car, synthetic
from newscomm_device.home import Home
from newscomm_device.player.meanings import Intent, Vocabulary
from newscomm_device.voice.endpoint import RATE
from newscomm_device.voice.recogniser import Recogniser
from newscomm_server.delivery.announce import pronunciations
from newscomm_server.words import pronounce
from newscomm_shared.cli import main
from tests.device.boxes import device, simulate

SAID = {
    "play BBC Radio 4": "BBC Radio 4",
    "play 99% Invisible": "99% Invisible",
    "play Café Zürich": "Café Zürich",
    "play The Night Ferry": "The Night Ferry",
    "play Night Ferry": "The Night Ferry",
    "play Planet Money": "Planet Money: the economy explained",
}
ODD = ["", "🎙️", "---", "Новости", "日本", 'a"b\nc[[x]] <speak>', "long " * 500]


def test_names_can_be_asked_for_among_odd_ones(server):
    names = (*SAID.values(), *ODD)
    box = Vocabulary(sources=names, pronunciations=pronunciations(server.library, names))
    assert not {"", "---"} & box.pronunciations.keys()
    recogniser = Recogniser()
    heard = [recogniser.listen(in_the_car(x, None), "command", box) for x in synthetic(VOICES[1], SAID)]
    assert [(one.intent, one.value) for one in heard] == [
        (Intent.PLAY_SOURCE, name) for name in SAID.values()
    ]


def test_a_known_name_starts_no_program(server, monkeypatch):
    first = pronunciations(server.library, ["Radio 4", "---"])
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: pytest.fail("it was pronounced again"))
    assert pronunciations(server.library, ["Radio 4", "---"]) == first != {}


def test_a_failure_is_logged_and_tried_again(server, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(pronounce, "_ESPEAK", "no_espeak")
        assert pronunciations(server.library, ["Radio 4"]) == {}
    assert "No module named no_espeak" in caplog.text
    assert "Radio 4" in pronunciations(server.library, ["Radio 4"])


def test_a_new_folder_can_be_asked_for_on_the_box(server, tmp_path):
    sources = ("BBC Radio 4", "Café Zürich")
    speech = synthetic(VOICES[1], [f"play {source}" for source in sources])
    for source, samples in zip(sources, speech, strict=True):
        (folder := server.incoming / "podcasts" / source).mkdir()
        soundfile.write(folder / "one.wav", [*samples] * 5, RATE)
        soundfile.write(tmp_path / f"{source[0]}.wav", samples, RATE)
    server.scan()
    home = Home(tmp_path / "box")
    for words in (["init", "--server", server.home.boxes / "car"], ["sync"]):
        assert main(["device", *map(str, words), "--home", str(home.root)]) == 0
    shown = simulate(home, f"say:{tmp_path}/C.wav say:{tmp_path}/B.wav")
    assert [line["source"] for line in shown] == ["Café Zürich", "BBC Radio 4"]
    assert device(home, "hear", tmp_path / "C.wav", "--json")[0]["text"] == "play Café Zürich"


def test_a_name_that_ends_the_engine_costs_the_others_nothing(server, tmp_path, monkeypatch):
    (tmp_path / "frail.py").write_text(
        "import json, os; texts = json.loads(input()); 'Qxz' in texts and os._exit(9);"
        "print(json.dumps([['o']] * len(texts)))"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(pronounce, "_ESPEAK", "frail")
    assert pronunciations(server.library, ["Aqq", "Qxz", "Zqq"]) == {"Aqq": ("AO",), "Zqq": ("AO",)}


def test_a_name_leaves_nothing_in_the_next():
    assert pronounce.pronounce(["Aha..", "Zed"])["Zed"] == pronounce.pronounce(["Zed"])["Zed"]
