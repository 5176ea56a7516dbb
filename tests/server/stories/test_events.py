import pytest

from benchmarks.event_cases import gist
from newscomm_server.models import ModelError
from newscomm_server.stories import entailment
from newscomm_server.stories.events import DAY_S, Candidate, adds_nothing, same_event
from newscomm_server.stories.figures import in_figures

FERRY = """A ferry has capsized off Sulawesi in Indonesia, killing 23 people.
Captain Mendes has blamed Governor Hartono for the state of the harbour.
The navy will search the wreck on Tuesday."""
RETOLD = "In Indonesia, twenty-three people have died after a ferry overturned off Sulawesi."
GERMAN = "Die Lokführer wollen ab Mittwoch für drei Tage streiken.\nDie Bahn nannte den Streik unnötig."


def linked(story, *others, apart_s=3600):
    candidates = [Candidate(gist(text), apart_s, str(n)) for n, text in enumerate(others)]
    return same_event(gist(story), candidates)


def test_a_retelling_is_linked_and_a_like_disaster_elsewhere_is_not():
    elsewhere = "A ferry has sunk on Lake Victoria in Tanzania, and forty people are feared dead."
    assert list(linked(RETOLD, elsewhere, FERRY)) == [1]


def test_a_link_is_less_sure_as_time_passes():
    soon, later = (linked(FERRY, FERRY, apart_s=days * DAY_S)[0] for days in (0, -20))
    assert 1 > soon > later


def test_a_recording_gives_only_its_best_story():
    candidates = [Candidate(gist(text), None, "noon") for text in (RETOLD, FERRY)]
    assert list(same_event(gist(FERRY), candidates)) == [1]
    assert same_event(gist(FERRY), []) == {}


@pytest.mark.parametrize(
    "text",
    [
        "You're listening to Harbour Radio news.\nI'm Olive Grant.",
        "And the weather, rain will clear by noon, leaving a bright day with a high of eleven.",
        "Das Wetter: im Norden Schauer, sonst heiter bei neun bis vierzehn Grad.",
        "On Wall Street, the Dow closed down 200 points, and the Nasdaq lost one percent.",
    ],
)
def test_what_every_bulletin_says_is_no_event(text):
    assert not linked(text, text)


def test_a_shared_ident_links_nothing():
    ident = "Live from Harbour Radio in Boston, I'm Olive Grant.\n"
    assert not linked(ident + RETOLD, ident + "A bus has crashed in Peru, killing nine people.")


@pytest.mark.parametrize("text", [FERRY, RETOLD, FERRY.replace("Mendes", "Mendez").replace(",", "")])
def test_the_same_facts_add_nothing(text):
    assert adds_nothing(gist(text), gist(FERRY))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("23", "thirty-two"),
        ("23", "more than 23"),
        ("Sulawesi", "Sumatra"),
        ("Tuesday", "Thursday"),
        ("killing", "injuring"),
        ("will search", "won't search"),
        ("will search", "has searched"),
        ("has blamed", "has been blamed by"),
        ("The navy", "Basarnas"),
        ("Tuesday.", "Tuesday.\nThe owner has been arrested."),
    ],
)
def test_a_changed_fact_is_news(old, new):
    assert not adds_nothing(gist(FERRY.replace(old, new)), gist(FERRY))


@pytest.mark.parametrize(
    ("heard", "story"),
    [
        (
            "Police have shot and wounded a man who attacked two officers with a knife.",
            "A man who attacked two officers with a knife has been shot and killed by police.",
        ),
        (
            "It was a mixed day, with the Dow closing lower but the Nasdaq and the S&P up.",
            "It was a mixed day, with the Dow and the S&P down but the Nasdaq slightly higher.",
        ),
    ],
)
def test_another_outcome_in_other_words_is_news(heard, story):
    assert not adds_nothing(gist(story), gist(heard))


def test_in_another_language_only_the_very_same_sentences_add_nothing():
    assert adds_nothing(gist(GERMAN.splitlines()[0]), gist(GERMAN))
    assert not adds_nothing(gist(GERMAN.replace("wollen", "möchten")), gist(GERMAN))


def test_a_story_without_words_is_in_doubt():
    ferry = gist(FERRY)
    wordless = ferry._replace(text="")
    assert not adds_nothing(wordless, ferry)
    assert not adds_nothing(ferry, wordless)


def test_without_the_model_only_a_reworded_story_gets_no_answer(monkeypatch):
    def absent():
        raise ModelError("no network")

    monkeypatch.setattr(entailment, "_tokenizer", absent)
    assert adds_nothing(gist(FERRY), gist(FERRY))
    with pytest.raises(ModelError):
        adds_nothing(gist(RETOLD), gist(FERRY))


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("A hundred and twenty thousand five hundred", "120500"),
        ("two and a half million, or half a million", "2500000, or 500000"),
        ("four point two five per cent of $1,500", "4.25 percent of 1500 dollars"),
        ("between two hundred and three hundred", "between 200 and 300"),
        ("someone won three-one", "someone won 3-1"),
    ],
)
def test_numbers_are_written_one_way(said, written):
    assert in_figures(said) == written
