import time

import pytest

from newscomm_server.delivery import retention
from newscomm_server.delivery.boxes import add_box
from newscomm_server.delivery.plan import plan
from newscomm_server.delivery.preferences import set_box
from newscomm_server.home import Home
from newscomm_server.library import transcripts
from newscomm_server.library.boxes import find_box
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority
from newscomm_server.library.mentions import follow_boxes
from newscomm_server.library.sources import set_source
from newscomm_server.stages.workers.worker import do_next_job
from newscomm_server.words.transcript import Word
from newscomm_shared.usage import Usage
from tests.running import attempt, json_lines, newscomm, tone
from tests.server.stock import stock


def series(server, kind, source, count, **options):
    return {stock(server.library, kind, source, f"{source}{n}", **options) for n in range(1, count + 1)}.pop()


def held(server, box="car"):
    server.scan()
    return " ".join(entry.id for entry in server.toc(box).entries)


def say(server, *words):
    return newscomm("server", *words, "--home", server.home.root)


@pytest.fixture
def later(monkeypatch):
    now = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: now() + days * 86400)


def test_news_comes_first_then_favourites_then_the_rest_by_name_whatever_is_heard(server):
    ids = {name: series(server, "podcast", name, 2) for name in "abcd"}
    series(server, "news", "n", 2)
    set_box(server.library, "car", favourites=[ids["d"]])
    server.scan()
    programmes = server.toc().programmes
    server.hear("a1", verdict="dropped", position_s=60)
    server.hear("c1", verdict="heard")
    assert held(server) == "n2 d1 d2 a2 b1 b2 c2"
    toc = server.toc()
    assert toc.programmes == programmes == tuple(dict.fromkeys(entry.source_id for entry in toc.entries))


def test_a_box_gets_enough_for_a_week_and_no_more(server):
    series(server, "podcast", "a", 40)
    series(server, "podcast", "b", 2)
    assert len(held(server).split()) == 20


def test_a_book_goes_on_from_the_listener_and_never_as_a_summary(server):
    series(server, "book", "b", 9, kb=300)
    set_box(server.library, "car", budget_mb=1)
    server.hear("b5", position_s=100)
    assert held(server) == "b5 b6 b7"


def test_what_is_kept_or_in_progress_is_never_evicted(server):
    series(server, "podcast", "a", 4, kb=900, summary=False)
    server.hear("a2", position_s=5)
    server.hear("a3", kept=True, verdict="heard")
    set_box(server.library, "car", budget_mb=1)
    assert held(server) == "a2 a3"


def test_the_newest_bulletin_wins_over_a_part_heard_one_but_not_a_kept_one(server):
    series(server, "news", "n", 3)
    server.hear("n1", kept=True)
    server.hear("n2", position_s=50)
    assert held(server) == "n3 n1"
    assert [entry.kind for entry in server.toc().entries] == ["updatable", "series"]


def test_leaving_in_the_credits_counts_as_heard_but_not_in_a_book(server):
    series(server, "podcast", "a", 1)
    series(server, "book", "b", 1)
    for name in ("a1", "b1"):
        server.hear(name, position_s=3600 - 60)
    assert held(server) == "b1"


def test_what_does_not_fit_goes_as_a_summary_and_keep_brings_the_whole(server):
    series(server, "podcast", "a", 3, kb=800)
    set_box(server.library, "car", budget_mb=1)
    assert held(server) == "a1 a2-summary a3-summary"
    server.hear("a2-summary", verdict="heard")
    server.hear("a3-summary", verdict="heard", kept=True)
    assert held(server) == "a1-summary a3"
    server.hear("a3", verdict="heard")
    assert held(server) == "a1"


def test_a_source_can_always_go_as_summaries(server):
    set_source(server.library, series(server, "news", "n", 1), summaries="always")
    assert held(server) == "n1-summary"


def test_a_small_card_limits_the_budget(server):
    series(server, "podcast", "a", 3, kb=400, summary=False)
    Usage(holding=("a1",), free_bytes=500_000).save(server.home.boxes / "car/inbox/usage.json")
    assert held(server) == "a1 a2"


def test_a_shared_box_keeps_what_was_heard_for_a_week(server, later):
    series(server, "podcast", "a", 2)
    set_box(server.library, "car", shared=True)
    server.hear("a1", verdict="heard")
    assert held(server) == "a1 a2"
    later(8)
    assert held(server) == "a2"


def test_retention_clears_old_news_and_what_every_box_has_finished(server, later):
    add_box(server.library, "van")
    series(server, "news", "n", 3)
    series(server, "podcast", "a", 2)
    server.hear("n1", kept=True)
    for box, name in (("car", "a1"), ("van", "a1"), ("car", "a2")):
        server.hear(name, box=box, verdict="heard")
    later(31)
    server.scan()
    assert dict(server.library.rows("SELECT id, removed FROM recordings WHERE removed NOT NULL")) == {
        "n2": "old",
        "a1": "heard",
    }
    assert len(list(server.home.media.iterdir())) == 3 * 4


def test_a_full_library_sheds_distant_parts_and_prepares_them_again_in_time(server):
    for part in range(1, 7):
        tone(server.incoming / f"books/Emma/Part {part}.mp3", part * 100)
    set_box(server.library, "car", hours_ahead=0)
    ids = [file.id for file in server.scan().values()]
    server.home.settings_file.write_text('settle_s = 0\nvoice = ""\nlibrary_gb = 0.00001')
    with Library(Home(server.home.root)) as smaller:
        retention.tidy(smaller)
    assert [file.state for file in server.scan().values()] == ["ready"] * 3 + ["removed"] * 3
    server.hear(ids[0], verdict="heard")
    assert server.titles() == ["Part 2", "Part 3", "Part 4"]


def test_remove_and_send(server):
    original = tone(server.incoming / "podcasts/Talk/One.mp3")
    (file,) = server.scan().values()
    server.hear(file.id, verdict="heard", position_s=2)
    assert "it was heard" in say(server, "why", "one")

    say(server, "send", "Talk:", "One")
    assert server.toc().usage[file.id].verdict == "none"
    say(server, "remove", original)
    assert (held(server), list(server.home.media.iterdir())) == ("", [])
    assert "you removed it" in say(server, "why", "One.mp3")
    say(server, "send", file.id)
    assert held(server) == file.id


def test_why_answers_in_a_sentence(server):
    series(server, "news", "n", 2)
    series(server, "podcast", "a", 2, kb=800, summary=False)
    set_box(server.library, "car", budget_mb=1)
    for name in ("page.mp3", "half.mp3.part"):
        (server.incoming / name).write_text("<html>")
    server.scan()
    for what, answer in {
        "n1": "'n: n1' is not on car, because a newer bulletin has replaced it.",
        "n2": "goes to car at the next sync (it has never synced), because it is the latest bulletin.",
        "a2": "it does not fit in the box's 1 MB",
        "page.mp3": "was refused: a web page",
        server.incoming / "half.mp3.part": "is ignored",
        server.home.settings_file: "is not in a watch folder",
    }.items():
        (line,) = say(server, "why", what).splitlines()
        assert answer in line
    assert "no file or title matches" in attempt("server", "why", "%", "--home", server.home.root).stderr


def test_status_names_a_source_gone_quiet_and_a_box_with_bad_usage(server):
    for hours in (30, 29, 28):
        stock(server.library, "news", "World", f"n{hours}", published=time.time() - hours * 3600)
    (server.home.boxes / "car/inbox/usage.json").write_text("{")
    server.scan()
    (status,) = json_lines("server", "status", "--json", "--home", server.home.root)
    assert status["quiet"] == [["World", "nothing new since 1 day ago"]]
    assert "usage was ignored" in status["boxes"][0]["problem"]
    assert "never synced" in say(server, "status")


def test_a_backup_is_a_working_home(server, tmp_path):
    series(server, "podcast", "a", 2)
    server.hear("a1", verdict="heard")
    (server.home.root / "secret").write_text("open sesame")
    with server.home.settings_file.open("a") as settings:
        settings.write('console.password_file = "secret"')
    for _ in range(2):
        say(server, "backup", tmp_path / "copy")
    assert (tmp_path / "copy/secret").read_text() == "open sesame"
    newscomm("server", "scan", "--home", tmp_path / "copy")
    assert "it was heard" in newscomm("server", "why", "a1", "--home", tmp_path / "copy")
    assert len(list((tmp_path / "copy/boxes/car/outbox/media").iterdir())) == 2
    assert "cannot take a backup" in attempt("server", "backup", tmp_path, "--home", server.home.root).stderr


def test_an_episode_that_mentions_an_interest_goes_out_of_turn(server):
    series(server, "podcast", "a", 9)
    transcripts.save(server.library, "a8", [Word(1, 2, "Bicycles!", "en")], [])
    server.library.run("""UPDATE boxes SET hours_ahead = 0, interests = '["bicycle", "a\\" OR b"]'""")
    follow_boxes(server.library)
    assert do_next_job(server.library, Priority.INTERESTS, one_pass=True)
    assert list(plan(server.library, find_box(server.library, "car")).picks) == ["a8", "a1", "a2", "a3"]
