import sys
from contextlib import closing, contextmanager
from itertools import groupby

from gpiozero.pins.mock import MockFactory
from hypothesis import given
from hypothesis import strategies as st

from newscomm_device.daemon.main import powered
from newscomm_device.ignition.parking import HALT_S, RESCUE_S, Parking, advance
from newscomm_device.ignition.switch import Ignition
from newscomm_device.settings import IgnitionSettings
from newscomm_device.store.sync_status import load_status
from tests.device.boxes import make_box
from tests.running import eventually

SETTINGS = IgnitionSettings(sense_pin=16)


def phases(levels, *, syncing=False):
    """The phase after each second, given the ignition in each."""
    parking = Parking()
    return [
        (parking := advance(parking, SETTINGS, now_s, on=on, syncing=syncing)).phase
        for now_s, on in enumerate(levels)
    ]


@given(st.lists(st.integers(0, 8)))
def test_cranking_never_parks(dips_s):
    levels = [on for dip_s in dips_s for on in [True] + [False] * dip_s]
    assert set(phases(levels)) <= {"driving", "cranking"}


@given(st.booleans())
def test_parking_goes_in_order_and_ends_in_time_even_if_the_sync_hangs(hangs):
    seen = phases([True] + [False] * 200, syncing=hangs)
    order = ["driving", "cranking", "paused", "syncing", "synced", "halting", "released"]
    assert [phase for phase, _ in groupby(seen)] == order
    assert seen.index("halting") <= SETTINGS.crank_s + SETTINGS.sync_s * hangs + 4


@given(st.integers(0, 200))
def test_the_ignition_coming_back_cancels(off_s):
    assert phases([True] + [False] * off_s + [True, False], syncing=True)[-2:] == ["driving", "cranking"]


def test_a_pin_that_never_reads_on_leaves_time_to_log_in():
    assert phases([False] * 200).index("halting") > RESCUE_S


@contextmanager
def car(home, halted):
    pins = MockFactory()
    command = (sys.executable, "-c", "import sys; open(sys.argv[1], 'w')", str(halted))
    settings = IgnitionSettings(sense_pin=16, hold_pin=26, shutdown=command)
    with powered(home) as box, closing(Ignition(settings, home, box, pins)) as ignition:

        def turn(*times_s):
            for now_s in times_s:
                ignition.turn(now_s)
                box.turn(now_s)
            return ignition.parking.phase, box.state.mode, bool(pins.pin(26).state)

        pins.pin(16).drive_low()
        assert turn(0) == ("driving", "playing", True)
        pins.pin(16).drive_high()
        yield turn, pins.pin(16)


def test_switching_off_pauses_syncs_and_shuts_down(tmp_path):
    home, halted = make_box(tmp_path / "box", "One"), tmp_path / "halted"
    with car(home, halted) as (turn, _):
        assert turn(1, 8) == ("cranking", "playing", True)
        assert turn(9) == ("paused", "paused", True)
        eventually(lambda: turn(10)[0] == "synced")
        assert (load_status(home).state, halted.exists()) == ("failed", False)  # It has no server.
        assert turn(11) == ("halting", "paused", True)
        eventually(halted.exists)
        assert turn(11 + HALT_S) == ("released", "paused", False)


def test_switching_on_again_resumes(tmp_path):
    with car(make_box(tmp_path / "box", "One"), tmp_path / "halted") as (turn, sense):
        assert turn(1, 9, 10) == ("syncing", "paused", True)
        sense.drive_low()
        assert turn(11, 500) == ("driving", "playing", True)
    assert not (tmp_path / "halted").exists()
