import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscomm_server.words.matching import english_list, find, mask, parse_words
from newscomm_shared.errors import NewsCommError


@pytest.mark.parametrize(
    "text",
    [
        "damn,New York",
        ' Damn , "new  york", damn,',
        "\ufeff# mine\r\ndamn\r\n\r\nnew\u00a0york # a city\r\n",
        "- damn\n- \u201cNew York\u201d",
        "1. damn; new york",
    ],
)
def test_a_list_is_read_as_people_type_it(text):
    assert parse_words(text) == ("damn", "new york")


def test_a_list_without_commas_is_refused():
    with pytest.raises(NewsCommError, match="commas"):
        parse_words("damn hell crap blast drat bother")


@given(st.text(max_size=40).filter(lambda text: len(text.split()) < 4))
def test_any_text_can_be_listed_and_masked(text):
    masked = mask(text, parse_words(text[:4]))
    assert masked == text or "bleep" in masked


@pytest.mark.parametrize(
    "said", ["Damned", "shitting", "fuckin'", "F***", "f***ing", "sh*t", "asses", "bitch\u2019s"]
)
def test_inflections_and_masked_spellings_are_bleeped(said):
    assert mask(f"Oh {said}!", english_list()) in ("Oh bleep!", "Oh bleep'!")


def test_innocent_words_are_left():
    title = "He'll assess Scunthorpe's class: hello, shiitake, cocktails and titles *** terms*"
    assert mask(title, english_list()) == title


def test_phrases_numbers_open_ends_and_unspaced_languages():
    said = [" In", " New", " York,", " 7", " Scheißkerle", " cared", "東", "京"]
    words = parse_words("new york, seven, scheiß*, car, 東京")
    assert [match[1:] for match in find(said, words)] == [(1, 2), (3, 3), (4, 4), (6, 7)]
