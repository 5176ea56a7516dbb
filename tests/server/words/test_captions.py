import json
from pathlib import Path

import pytest

from newscomm_server.words.captions import LARGEST_BYTES, is_captions, load_captions, read_captions
from newscomm_server.words.stops import ends_sentence
from newscomm_server.words.transcript import Sentence, webvtt
from newscomm_shared.errors import FormatError

SRT = "1\n00:00:01,000 --> 00:00:03,000\nGood morning.\n\n2\n00:00:04,000 --> 00:00:06,500\nIt is cold.\n"
VTT = "WEBVTT\n\n00:01.000 --> 00:03.000\nGood morning.\n\n00:04.000 --> 00:06.500\nIt is cold.\n"
SEGMENTS = [
    {"startTime": 1, "endTime": 2, "body": "Good"},
    {"startTime": 2, "endTime": 3, "body": "morning."},
    {"startTime": "4", "endTime": 6.5, "body": "It is cold."},
]
JSON = json.dumps({"version": "1.0.0", "segments": SEGMENTS})
READ = [Sentence(1, 3, "", "Good morning."), Sentence(4, 6.5, "", "It is cold.")]


def captions(*cues: str) -> str:
    """Each lasts two seconds."""
    timed = (f"0:{2 * n:02}.000 --> 0:{2 * n + 2:02}.000\n{cue}\n" for n, cue in enumerate(cues))
    return "\n".join(["WEBVTT\n", *timed])


def texts(*cues: str) -> list[str]:
    return [sentence.text for sentence in read_captions(captions(*cues))]


@pytest.mark.parametrize(
    "text",
    [
        SRT,
        VTT,
        JSON,
        "\ufeff" + JSON,
        "\ufeff" + SRT.replace("\n", "\r\n"),
        SRT.replace("\n", "\r"),
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n\n", "\n \n\n"),
        SRT.replace(",", "."),
        "\n\n".join(reversed(SRT.split("\n\n"))),
        SRT.replace("Good", '{\\an8}<font color="red"><i>Good</i></font>'),
        VTT.replace("\n\n", "\n"),
        VTT.replace("\n\n00:04", "\n\nNOTE checked\n1:00 --> later\n\nsecond cue\n00:04"),
        VTT.replace("WEBVTT", "WEBVTT news\nKind: captions\n\nSTYLE\n::cue { color: red }"),
        VTT.replace("03.000", "03.000 align:start position:0%"),
        VTT.replace("Good ", "Good<00:00:02.000><c.loud>&nbsp;"),
        VTT + "\n00:07.000 --> 00:08.000\n[Music]\n\n00:08.000 --> 00:09.000\n\u266a la la \u266a\n",
    ],
)
def test_every_way_of_writing_gives_the_same(text: str) -> None:
    assert read_captions(text) == READ


def test_subtitles_are_joined_and_split() -> None:
    assert read_captions(captions("Storms hit the\ncoast, said Mr.", "Lee here. Ships are", "in port.")) == [
        Sentence(0, 3, "", "Storms hit the coast, said Mr. Lee here."),
        Sentence(3, 6, "", "Ships are in port."),
    ]


def test_a_headline_among_whole_sentences_stands_alone() -> None:
    cues = ["Hello.", "It rained in the U.S.", "Ferries are back", "Ann Lee writes:", "They run.", "Bye."]
    assert texts(*cues) == cues


@pytest.mark.parametrize(
    "text",
    [
        "The U.S. Senate met George W. Bush on Nov. 3.|Sen. Lee and Dr. No did not.",
        "Am 3. Oktober ist der 75. Gedenktag.|Alle kommen.",
        "The toll rose to 12.|Police are there.",
        "It is sold in the U.S.|The maker is No. 1 there.",
        '"Why?" he asked.|"No."|Then he left!',
        "1. Buy an anti-U.S. Army book.|iPhones cost more.",
        "Il dit : \u00ab Non. \u00bb|Puis il part.",
        "\u0645\u0627\u0630\u0627\u061f|\u0646\u0639\u0645.",
        "\u0928\u092e\u0938\u094d\u0924\u0947\u0964|\u0906\u091c\u0964",
    ],
)
def test_where_sentences_end_within_a_cue(text: str) -> None:
    assert texts(text.replace("|", " ")) == text.split("|")


def test_the_rule_takes_words_as_whisper_gives_them() -> None:
    assert ends_sentence(" in", " port.", " Ships")
    assert not ends_sentence(" George", " W.", " Bush")


def test_languages_without_spaces_gain_none() -> None:
    assert texts("\u4f60\u597d\u3002\u4eca\u5929", "\u4e0b\u96e8\u3002") == [
        "\u4f60\u597d\u3002",
        "\u4eca\u5929\u4e0b\u96e8\u3002",
    ]


@pytest.mark.parametrize(
    ("cues", "speakers"),
    [
        (["<v Ann Lee>So I", "said</v> <v.loud Bo>No."], ["Ann Lee", "Bo"]),
        (["Ann Lee: So I", "Ann Lee: said", "Speaker 2: No."], ["Ann Lee", "Speaker 2"]),
        (["&gt;&gt; ANN: So I", "said >> No."], ["ANN", ""]),
        (["- So I said\n- No."], ["", ""]),
    ],
)
def test_speakers(cues: list[str], speakers: list[str]) -> None:
    found = [(one.speaker, one.text) for one in read_captions(captions(*cues))]
    assert found == list(zip(speakers, ["So I said", "No."], strict=True))


def test_text_stays_text() -> None:
    cues = ["Hello.", "Breaking: 1 < 2 at AT&T.", "It is [Lee's] own.", "No.", "No.", "(That was an aside.)"]
    assert texts(*cues) == cues
    written = [Sentence(1, 2, "Voice", "Use <b> &amp; more.")]
    assert read_captions(webvtt([written[0]._replace(speaker="")])) == written


def test_rolling_captions_without_punctuation() -> None:
    text = (
        "WEBVTT\n\n00:00.000 --> 00:02.000\n \ngood<00:00:01.000><c> morning</c>\n\n"
        "00:02.000 --> 00:02.010\ngood morning\n \n\n00:02.010 --> 00:04.000\ngood morning\nto you\n\n"
        "00:05.000 --> 00:06.000\nit is cold\n"
    )
    assert read_captions(text) == [
        Sentence(0, 4, "", "good morning to you"),
        Sentence(5, 6, "", "it is cold"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not WebVTT, SRT or a JSON"),
        ("<html>Not found</html>", "not WebVTT, SRT or a JSON"),
        (SRT.replace("00:00:06,500", "soon"), "line 6: the times"),
        ('{\n"segments": [', "line 2: damaged JSON"),
        ('{"chapters": []}', "no list"),
        ('{"segments": [{"startTime": NaN, "body": "Hello"}]}', "segment 1"),
        ('{"segments": [3]}', "segment 1"),
    ],
)
def test_a_fault_is_named(text: str, cause: str) -> None:
    with pytest.raises(FormatError, match=cause):
        read_captions(text)


def test_the_size_is_limited() -> None:
    with pytest.raises(FormatError, match="limit of 20 MB"):
        read_captions(" " * (LARGEST_BYTES + 1))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [SRT, VTT, JSON])
def test_files_are_known_by_their_content(tmp_path: Path, text: str, encoding: str) -> None:
    (path := tmp_path / "words").write_text(text, encoding)
    assert is_captions(path)
    assert load_captions(path) == READ
    path.write_bytes(b"ID3\x04\x00\x00" + bytes(range(256)))
    assert not is_captions(path)
    assert not is_captions(tmp_path / "missing.mp3")
