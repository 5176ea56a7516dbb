import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from newscomm_server.library import media, removal, transcripts
from newscomm_server.library.search import search
from newscomm_server.web.app import create_app
from newscomm_server.words.transcript import Word
from newscomm_shared.structure import Story, Structure, Turn
from newscomm_shared.toc import MediaFile
from tests.running import attempt, newscomm
from tests.server.stock import restructure, stock

SAID = " The| ferries| sail.| Café| <b>&| NEAR| harbour.|東京|です。"


@pytest.fixture
def library(server):
    stock(server.library, "news", "World", "noon")
    words = [Word(n, n + 0.9, text, "en") for n, text in enumerate(SAID.split("|"))]
    transcripts.save(server.library, "noon", words, [Turn(0, 3, "S1"), Turn(3, 9, "S2")])
    return server.library


@pytest.mark.parametrize(
    ("wanted", "starts_s"),
    [
        ("FERRY", [0]),
        ("cafe NEAR", [3]),
        ("harb*", [3]),
        ('"sail ferries"', []),
        ("sail OR cafe", []),
        ("東京", [7]),
    ],
)
def test_search_finds_the_sentence(library, wanted, starts_s):
    assert [hit.start_s for hit in search(library, wanted, 9)] == starts_s


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("\"'*^:(){}-+ \0\udc80xq"))
def test_typed_text_is_never_a_query(library, wanted):
    assert search(library, wanted, 9) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda library: removal.remove(library, "noon", "hand"),
        lambda library: media.attach(library, "noon", {"audio": MediaFile("0" * 64 + ".opus", 1)}),
    ],
)
def test_a_transcript_goes_with_its_audio(library, change):
    change(library)
    assert not transcripts.has_transcript(library, "noon")
    assert not library.value("SELECT count(*) FROM sentence_index")


def test_the_commands_search_and_export(library):
    stock(library, "news", "World", "night")
    done = attempt("server", "search", "ferry", "--json", "--home", library.home.root)
    assert json.loads(done.stdout)["text"] == "The ferries sail."
    assert "1 recording has no transcript" in done.stderr
    vtt = newscomm("server", "transcript", "noon", "--vtt", "--home", library.home.root)
    assert vtt.startswith("WEBVTT\n\n")
    assert "00:00:03.000 --> 00:00:06.900\n<v Voice 2>Café &lt;b&gt;&amp; NEAR harbour.\n" in vtt


STORIES = Story(3.2, 7, 'Café <i> "stories":[]'), Story(7, 9, "東京")


def test_each_hit_has_the_headline_of_its_story(library):
    restructure(library, "noon", Structure(duration_s=9, stories=STORIES))
    headlines = [search(library, word, 9)[0].headline for word in ("ferry", "cafe", "東京")]
    assert headlines == [None, STORIES[0].headline, "東京"]
    words = "server", "search", "harbour", "--home", library.home.root
    assert json.loads(newscomm(*words, "--json"))["headline"] == STORIES[0].headline
    assert newscomm(*words).splitlines()[1] == f"  Story: {STORIES[0].headline}"
    assert "<bdi>Café &lt;i&gt;" in create_app(library.home).test_client().get("/library?q=cafe").text


@pytest.mark.parametrize("content", [None, b"", b"\xff", b'{"stories":[{"start_s":1', b'{"stories":[1]}'])
def test_a_damaged_structure_costs_a_hit_only_its_headline(library, content):
    restructure(library, "noon", Structure(duration_s=9, stories=STORIES))
    (path := library.home.media / media.files_of(library, "noon")["structure"].name).unlink()
    if content is not None:
        path.write_bytes(content)
    assert [(hit.start_s, hit.headline) for hit in search(library, "cafe", 9)] == [(3, None)]


def test_the_console_links_to_the_sentence(library):
    client = create_app(library.home).test_client()
    page = client.get("/library?q=harbour").text
    assert "/recordings/noon#t=2.80" in page
    assert "&lt;b&gt;&amp; NEAR <mark>harbour</mark>" in page
    assert "Voice 2" in client.get("/recordings/noon").text
    assert "東京です。" in client.get("/recordings/noon/transcript.vtt").text
