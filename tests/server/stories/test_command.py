import json

import pytest

from newscomm_server.words.transcript import webvtt
from newscomm_shared.cli import main
from tests.running import tone
from tests.server.stories.scripts import EVENING, MORNING, starts_s


@pytest.fixture
def captions(tmp_path):
    morning, evening = tmp_path / "morning.vtt", tmp_path / "evening.srt"
    morning.write_text(webvtt(MORNING.sentences))
    cues = (
        webvtt(one._replace(speaker="") for one in EVENING.sentences).replace("<v Voice>", "").split("\n\n")
    )
    numbered = (f"{n}\n{cue[:29].replace('.', ',')}{cue[29:]}" for n, cue in enumerate(cues[1:], 1))
    evening.write_text("\n\n".join(numbered), "utf-8-sig", newline="\r\n")
    return morning, evening


def lines(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_each_file_gets_its_stories_and_those_that_earlier_files_told(captions, capsys):
    assert main(["stories", *map(str, captions), "--json"]) == 0
    morning, evening = lines(capsys)
    assert [one["start_s"] for one in morning["stories"]] == pytest.approx(starts_s(MORNING), abs=0.01)
    assert not any(one["same_as"] for one in morning["stories"])
    volcano = [morning["file"], morning["stories"][1]["start_s"]]
    assert [one["same_as"] for one in evening["stories"]] == [[], [volcano], []]
    assert evening["stories"][1]["headline"] == EVENING.sentences[3].text


def test_a_bad_file_is_named_and_stops_nothing(captions, tmp_path, capsys):
    (bad := tmp_path / "bad.vtt").write_text("WEBVTT\n\n00:01.000 --> soon\nHello.\n")
    files = bad, tmp_path / "absent.mp3", tone(tmp_path / "tone.wav"), captions[0]
    assert main(["stories", *map(str, files), "--json"]) == 1
    damaged, absent, wordless, good = lines(capsys)
    assert "line 3" in damaged["error"]
    assert absent["error"]
    assert (wordless["stories"], len(good["stories"])) == ([], 4)


def test_evaluate_scores_captions_against_a_table_that_allows_for_idents(captions, capsys):
    _, second_s, third_s = starts_s(EVENING)
    table = f"start_s\tfrom_s\ttitle\n0.5\t0.5\tYen\n{second_s + 4}\t{second_s}\tAsh\n{third_s + 9}\t\tArt\n"
    captions[1].with_suffix(".tsv").write_text(table)
    for within, found in (("1", 1), ("15", 2)):
        assert main(["evaluate", str(captions[1]), "--json", "--within", within]) == 0
        score = lines(capsys)[0]
        assert (score["stories"], score["stories_found"], score["landings"]) == (2, found, 2)


def test_a_first_story_that_starts_late_is_scored(tmp_path, capsys):
    late = [one._replace(start_s=one.start_s + 60, end_s=one.end_s + 60) for one in EVENING.sentences]
    (tmp_path / "late.vtt").write_text(webvtt(late))
    (tmp_path / "late.stories").write_text("\n".join(f"{time_s + 60:.2f}" for time_s in starts_s(EVENING)))
    assert main(["evaluate", str(tmp_path / "late.vtt"), "--json"]) == 0
    assert lines(capsys)[0]["stories_found"] == 3


def test_a_real_roundup_has_all_its_stories_and_analyze_shows_their_headlines(data, capsys):
    roundup = str(data / "broadcasts/roundup.mp3")
    assert main(["evaluate", roundup, "--json"]) == 0
    score = lines(capsys)[0]
    assert (score["stories"], score["stories_found"], score["landings_elsewhere"]) == (3, 3, 0)
    assert main(["analyze", roundup]) == 0
    assert "Thousands of French police officers" in capsys.readouterr().out
