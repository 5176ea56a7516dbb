import errno
import os

import pytest

from newscomm_device.box import Box
from newscomm_device.player.messages import Key
from newscomm_device.player.state import State
from newscomm_device.store.journal import SLOT_BYTES, Journal, load_history
from tests.device.boxes import make_box


@pytest.fixture
def home(tmp_path):
    return make_box(tmp_path, "One")


def listen(home, *positions_s, recording="One", last=False):
    journal = Journal(home)
    for position_s in positions_s:
        journal.write(State(history=journal.history.updating(recording, position_s=position_s)), last=last)


def test_a_torn_write_costs_only_that_write(home):
    listen(home, 1, 2, 3)
    assert load_history(home).of("One").position_s == 3
    with home.recent.open("r+b") as file:
        file.seek(SLOT_BYTES + 100)
        file.write(b"?")
    assert load_history(home).of("One").position_s == 2


def test_damaged_usage_falls_back_to_the_last_good_copy(home):
    listen(home, 7, recording="Other", last=True)
    listen(home, 9)
    home.usage.write_bytes(bytes(100))
    history = load_history(home)
    assert (history.of("Other").position_s, history.of("One").position_s) == (7, 9)


def test_changes_too_many_for_a_slot_are_kept(home):
    for number in range(80):
        listen(home, number + 1, recording=f"part {number}")
    assert [one.position_s for one in load_history(home).recordings.values()] == list(range(1, 81))


def test_a_card_that_cannot_be_written_is_shown_and_play_goes_on(home):
    home.recent.symlink_to("/dev/full")
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        home.recent.write_bytes(b"x")
    box = Box(home)
    box.send(Key.FINE_FORWARD)
    box.turn(0)
    box.close()
    box.turn(10)
    assert (box.notice, box.state.mode) == ("Card is full", "playing")
