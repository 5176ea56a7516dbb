"""Look at a family's disks and player, and tell each sound by its bytes, never by its name or id."""

import json
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from newscomm_device.home import Home as BoxHome
from newscomm_device.simulator import script
from newscomm_device.store.journal import load_history
from newscomm_device.store.shelf import load_shelf
from newscomm_server.analysis.prepare import prepare
from tests.keeping.family import json_in, succeed, wav
from tests.keeping.model import WHOLE_S, Sound, Standing

_originals, _prepared, _sounds = {}, {}, {}


@cache
def content_of(sound):
    """A stalled copy has the header of the whole."""
    whole, header = wav(sound.seed, WHOLE_S), 44
    content = whole[: header + (len(whole) - header) * sound.length_s // WHOLE_S]
    _originals[content] = sound
    return content


def prepare_once(path, opus, **options):
    """The real analysis, remembered for the same bytes."""
    if (sound := _originals[path.read_bytes()]) not in _prepared:
        _prepared[sound] = prepare(path, opus, **options), opus.read_bytes()
    structure, audio = _prepared[sound]
    opus.write_bytes(audio)
    _sounds[f"{sha256(audio).hexdigest()}.opus"] = sound
    return structure


def sound_named(name):
    return _sounds[name]


def intact(paths):
    return {
        _sounds[path.name]
        for path in paths
        if path.exists() and sha256(path.read_bytes()).hexdigest() == path.stem
    }


def lengths_in(paths):
    """Return, by seed, the longest of the audio that is intact."""
    return dict(sorted(intact(paths)))


class Held(NamedTuple):
    sound: Sound
    standing: Standing
    kept: bool
    bookmarked: bool


def shelf_of(root):
    """Return what a box holds, by id."""
    home = BoxHome(root)
    shelf = load_shelf(home)
    audio, history = {one.id: one.files["audio"].name for one in shelf.entries}, load_history(home)
    held = {}
    for one in json_in(succeed("device", "list", "--json", "--home", root)):
        (sound,) = lengths_in([home.media / audio[one["id"]]]).items()
        standing = Standing(one["verdict"], one["position_s"])
        held[one["id"]] = Held(Sound(*sound), standing, one["kept"], bool(history.of(one["id"]).bookmarks_s))
    return held


def offered_in(folder):
    """Return the sounds in an outbox's TOC."""
    entries = json.loads((folder / "outbox/toc.json").read_text()).get("entries", ())
    return {_sounds[one["files"]["audio"]["name"]] for one in entries}


class Driver:
    """Presses a simulated box's keys one at a time, and knows what a listener would."""

    def __init__(self, bench):
        self._bench, self._steps = bench, []
        self._performance = script.perform(bench, self._steps)
        self.press("wait:0")

    @property
    def state(self):
        return self._bench.box.state

    def press(self, keys):
        for step in script.parse(keys):
            self._steps.append(step)
            shown = next(self._performance)
        entry = self._bench.box.state.current
        self.sound = entry and _sounds[entry.files["audio"].name]
        self.place_s, self.is_playing = shown["position_s"], shown["playing"]
