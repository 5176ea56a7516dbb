from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from newscomm_device.display.screen import compose
from newscomm_device.player.history import History
from newscomm_device.player.machine import step
from newscomm_device.player.messages import Heard, Hush, Key, Load, Loaded, Play, PoweredOn, Save, Shelved
from newscomm_device.player.state import State
from newscomm_device.shelf import Shelf
from newscomm_shared.structure import Point, Structure
from newscomm_shared.toc import Entry, MediaFile


def entry(name, duration_s, kind):
    files = dict.fromkeys(("audio", "structure"), MediaFile(f"{name * 64}.opus", 1))
    return Entry(id=name, source=kind, kind=kind, title=name, duration_s=duration_s, files=files)


ENTRIES = [entry("a", 40.0, "updatable"), entry("b", 0.5, "updatable")]
ENTRIES += [entry("c", 600.0, "series"), entry("d", 72_000.0, "series")]
shelves = st.lists(st.sampled_from(ENTRIES), unique_by=id).map(lambda some: Shelf(entries=tuple(some)))
actions = st.one_of(
    st.sampled_from(Key), st.sampled_from(Key), st.floats(0, 50), shelves, st.sampled_from(["fail", "reboot"])
)


class World:
    """Carries out effects the way the loop and the renderer do."""

    def __init__(self, shelf):
        self.shelf, self.saved = shelf, State()
        self.boot()

    def boot(self):
        self.state, self.sound = State(history=History.from_bytes(self.saved.history.to_bytes())), None
        self.send(PoweredOn(self.shelf, self.saved.current.id if self.saved.current else ""))

    def send(self, event):
        self.state, effects = step(self.state, event)
        for effect in effects:
            match effect:
                case Play() | Hush():
                    self.sound = effect if isinstance(effect, Play) else None
                case Load(entry):
                    points = (Point(entry.duration_s * n / 20, n * 7 % 10 / 10) for n in range(20))
                    self.send(Loaded(Structure(duration_s=entry.duration_s, points=tuple(points))))
                case Save():
                    self.saved = self.state

    def do(self, action):
        if isinstance(action, Key):
            self.send(action)
        elif isinstance(action, Shelf):
            self.shelf = action
            self.send(Shelved(action))
        elif action == "reboot":
            self.boot()
        elif self.sound and action == "fail":
            self.send(Heard(self.sound.take, self.sound.position_s, "failed"))
        elif self.sound:
            self.sound = replace(self.sound, position_s=self.sound.position_s + action)
            ended = self.sound.position_s >= self.sound.entry.duration_s
            self.send(Heard(self.sound.take, self.sound.position_s, "ended" if ended else "sounding"))


@settings(max_examples=300)
@given(shelves, st.lists(actions, min_size=10, max_size=50))
def test_any_use_leaves_the_player_sound(shelf, script):
    world = World(shelf)
    for action in script:
        before = world.state
        world.do(action)
        state = world.state

        assert 0 <= state.listening.position_s <= state.duration_s
        assert all(len(row) == 16 for row in compose(state, state.notice))
        assert (world.sound is not None) == (state.mode == "playing")
        if world.sound:
            assert (world.sound.entry, world.sound.position_s) == (state.current, state.position_s)
            assert state.structure.duration_s == state.duration_s
        for key, listening in state.history.recordings.items():
            assert abs(listening.position_s - world.saved.history.of(key).position_s) <= 5
            if action != "reboot" and listening != before.history.of(key):
                assert listening.counter > before.history.counter
        if state.current and state.current == before.current:
            if action in (Key.FINE_FORWARD, Key.COARSE_FORWARD) and before.mode != "waiting":
                assert state.position_s > before.position_s
            if action in (Key.FINE_BACK, Key.COARSE_BACK):
                assert state.position_s < before.position_s or state.position_s == 0


def test_a_late_report_from_before_a_jump_is_ignored():
    world = World(Shelf(entries=(ENTRIES[2],)))
    take = world.sound.take
    world.do(Key.FINE_FORWARD)
    landed_s = world.state.position_s
    world.send(Heard(take, 600.0, "ended"))
    assert (world.state.position_s, world.state.mode) == (landed_s, "playing")
