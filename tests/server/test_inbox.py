"""Whatever is left in one box's inbox, its history stays and every box is still served."""

import os

import pytest

from newscomm_server.delivery.boxes import add_box
from newscomm_server.library.history import highest_counter

HEAD = '{"format": "newscomm-usage", "version": 1, "recordings": '
RUBBISH = {
    "cut off": lambda path: path.write_text(HEAD),
    "deep": lambda path: path.write_text("[" * 100_000),
    "overflowing": lambda path: path.write_text(HEAD + '{"x": {"counter": 1e99}}}'),
    "at the last counter": lambda path: path.write_text(HEAD + '{"x": {"counter": 9007199254740992}}}'),
    "at the last generation": lambda path: path.write_text(HEAD + '{}, "generation": 9007199254740992}'),
    "huge": lambda path: (path.touch(), os.truncate(path, 10**10)),
    "link": lambda path: path.symlink_to("../../../library.db"),
    "folder": os.mkdir,
    "pipe": os.mkfifo,
}


@pytest.mark.parametrize("kind", RUBBISH)
def test_a_malformed_inbox_harms_nothing(server, kind):
    server.hear("x", position_s=5)
    usage = server.home.boxes / "car/inbox/usage.json"
    usage.unlink()
    RUBBISH[kind](usage)
    add_box(server.library, "van")
    server.scan()
    assert highest_counter(server.library, "car") == 1
    assert server.toc("van").entries == ()
