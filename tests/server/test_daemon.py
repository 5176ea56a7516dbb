import os

import pytest

from newscomm_shared.usage import Usage
from tests.running import attempt, tone


def test_an_unreadable_file_is_listed_left_alone_and_blocks_nothing(server):
    tone(server.incoming / "radio/World/good.mp3")
    bad = server.incoming / "radio/World/later.mp3"
    bad.write_text("<!doctype html><html></html>")

    files = server.scan()

    assert files["radio/World/later.mp3"].state == "failed"
    assert "web page" in files["radio/World/later.mp3"].reason
    assert bad.read_text() == "<!doctype html><html></html>"
    assert server.titles() == ["good"]


def test_a_box_gets_the_latest_bulletin_and_the_next_unheard_parts(server):
    for hour in (7, 6):
        os.utime(tone(server.incoming / f"radio/World/{hour} am.mp3", hour * 100), (hour, hour))
    for part in (1, 2):
        tone(server.incoming / f"books/Emma/Part {part}.mp3", part * 100)
    files = server.scan()
    assert server.titles() == ["7 am", "Part 1", "Part 2"]

    server.hear(files["books/Emma/Part 1.mp3"].id, verdict="heard")
    server.hear(files["radio/World/7 am.mp3"].id, verdict="dropped")
    assert server.titles() == ["Part 2"]
    assert len(list((server.home.boxes / "car/outbox/media").iterdir())) == 2


def test_a_restored_library_counts_on_past_what_the_box_has_seen(server):
    server.scan()
    Usage(library=server.toc().library, generation=40).save(server.home.boxes / "car/inbox/usage.json")
    server.scan()
    assert server.toc().generation > 40


@pytest.mark.parametrize(
    ("words", "message"), [(["list"], "newscomm server init"), (["add-box", "../x"], "cannot name a box")]
)
def test_a_mistake_gives_one_line(server, tmp_path, words, message):
    done = attempt("server", *words, "--home", server.home.root if words[1:] else tmp_path / "nowhere")
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert message in line
