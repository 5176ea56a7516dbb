"""What a family is owed, worked out from what its people did. It imports nothing of the product.

A sound is known by its seed, wherever its file lies. A later seed was published later.

Nothing is excused but these:

1. A bulletin that a later one has replaced, unless it is kept or bookmarked.
2. What was removed by hand.
3. What the test itself destroyed every copy of. Each step is judged by the copies that there were just before
   it, so the product may never delete the last. It may count on a copy whose damage it has had no chance to
   see: until the next scan or, for silent rot, the next check. A backup mirrors the library, so it is no
   copy of what the library has rightly cleared.
4. What a restore rolled back: the library's copy of a later sound, and a later change by the server that the
   player has yet to store (a `send`, or taking back a fragment's "heard").
5. A book's part whose file now holds other audio. It stays in the library, but need not go to a box.
6. A bookmark in what the listener dropped. The library keeps that audio, but a box need not.
7. A stalled copy whose whole turns up where the library does not recall the fragment, since the file was
   renamed between scans or a restore forgot it. They are then two recordings, which the model cannot follow.
8. A completed copy that a restore has rolled back to its fragment. A box reports ids and not lengths, so the
   server may dismiss the whole, unless it is kept. It may never put the fragment in its place.
"""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple

BOXES = ("car", "van")
WHOLE_S, FRAGMENT_S = 20, 4  # A longer fragment could be skipped as a repeat of its whole.
CREDITS_SHARE = 0.05


class Sound(NamedTuple):
    seed: int
    length_s: int


class Standing(NamedTuple):
    verdict: str = "none"
    place_s: float = 0.0


@dataclass
class Use:
    """What one box's listener has done with one sound."""

    # There are two only while a change by the server races with the listener or with a restore.
    standings: set[Standing] = field(default_factory=lambda: {Standing()})
    amended_from: set[Standing] = field(default_factory=set)  # Until the player stores the server's change.
    length_s: int = 0  # Of the audio that the box last had.
    kept: bool = False
    bookmarked: bool = False

    def given(self, length_s):
        """To have heard a fragment is to be part of the way through the whole."""
        if length_s <= self.length_s:
            return self.standings
        return {one._replace(verdict="none") if one.verdict == "heard" else one for one in self.standings}

    def finished(self, length_s):
        """Return the answers that are possible."""
        credits_s = max(length_s, self.length_s) * (1 - CREDITS_SHARE)
        return {one.verdict != "none" or one.place_s >= credits_s for one in self.given(length_s)}

    def change(self, **changes):
        (standing,) = self.standings
        self.standings = {standing._replace(**changes)}


def _uses():
    return defaultdict(Use)


@dataclass
class Ledger:
    """What the server should know, which a backup saves and a restore rolls back."""

    files: dict[str, Sound] = field(default_factory=dict)  # What a scan last found at each path.
    lengths_s: dict[int, int] = field(default_factory=dict)
    removed: set[int] = field(default_factory=set)
    written_over: set[int] = field(default_factory=set)
    told: dict[tuple[str, int], Use] = field(default_factory=_uses)
    # Sends that make a finished sound new, and have yet to land. False if something may overrule one.
    resent: dict[tuple[str, int], bool] = field(default_factory=dict)


class Model:
    def __init__(self):
        self.originals: dict[str, Sound] = {}  # By path under `incoming`.
        self.kinds: dict[int, str] = {}
        self.uses, self.inbox = _uses(), _uses()  # By box and seed.
        self.ledger, self.backup = Ledger(), None
        self.latest_bulletin = -1
        self.fragments, self.split = set(), set()

    def original_s(self, seed):
        return max((one.length_s for one in self.originals.values() if one.seed == seed), default=0)

    def scanned(self):
        ledger = self.ledger
        for path, sound in self.originals.items():
            seed, before = sound.seed, ledger.files.get(path)
            if sound.length_s == FRAGMENT_S:
                self.fragments.add(seed)
            elif seed in self.fragments and ledger.lengths_s.get(seed) != WHOLE_S:
                if before != (seed, FRAGMENT_S):
                    self.split.add(seed)
                ledger.removed.discard(seed)  # It was only the fragment that was removed.
            if before and before.seed != seed and self.kinds[seed] == "books":
                ledger.written_over.add(before.seed)
            if self.kinds[seed] == "radio":
                self.latest_bulletin = max(self.latest_bulletin, seed)
            ledger.files[path], ledger.lengths_s[seed] = sound, sound.length_s
        ledger.written_over -= {one.seed for one in self.originals.values()}
        self.read_inboxes()

    def read_inboxes(self):
        self.ledger.told.update(deepcopy(self.inbox))

    def touched(self, box, seed):
        if (box, seed) in self.ledger.resent:
            self.ledger.resent[box, seed] = False

    def sent(self, box, seed):
        self.read_inboxes()
        ledger, key = self.ledger, (box, seed)
        ledger.removed.discard(seed)
        if True in (finished := ledger.told[key].finished(ledger.lengths_s[seed])):
            ledger.resent.setdefault(key, finished == {True} and ledger.told[key] == self.uses[key])

    def synced(self, box, lengths_s, listed):
        """`lengths_s` is what the box now holds, and `listed` the part of it that the server offers."""
        for seed, length_s in lengths_s.items():
            use = self.uses[box, seed]
            use.amended_from |= use.standings - use.given(length_s)
            use.standings, use.length_s = use.given(length_s), length_s
        for seed in [seed for name, seed in self.ledger.resent if name == box]:
            use = self.uses[box, seed]
            use.amended_from |= use.standings
            is_sure = seed in listed and self.ledger.resent.pop((box, seed))
            use.standings = {Standing()} | (set() if is_sure else use.standings)
        self.inbox.update({key: deepcopy(use) for key, use in self.uses.items() if key[0] == box})

    def backed_up(self):
        self.backup = deepcopy(self.ledger)

    def restored(self):
        self.ledger = deepcopy(self.backup)
        self.ledger.resent = dict.fromkeys(self.ledger.resent, False)
        for use in (*self.uses.values(), *self.inbox.values()):
            use.standings |= use.amended_from
        self.read_inboxes()

    def is_replaced(self, seed):
        return self.kinds[seed] == "radio" and seed < self.latest_bulletin

    def is_excused(self, seed):
        return seed in self.ledger.removed or seed in self.split

    def is_rolled_back(self, use, seed):
        return self.ledger.lengths_s.get(seed, WHOLE_S) < use.length_s

    def is_unheard(self, use, seed):
        length_s = self.ledger.lengths_s.get(seed, use.length_s)
        return use.finished(length_s) == {False} and not self.is_replaced(seed)

    def library_must_keep(self, seed):
        """Return why, if it must. It goes by what the boxes have said."""
        uses = [self.ledger.told[box, seed] for box in BOXES]
        if self.is_excused(seed):
            return None
        if any(use.kept or use.bookmarked for use in uses):
            return "kept or bookmarked"
        is_sent = any(self.ledger.resent.get((box, seed)) for box in BOXES)
        is_wanted = is_sent or any(self.is_unheard(use, seed) for use in uses)
        return "unheard and irreplaceable" if is_wanted and not self.original_s(seed) else None

    def box_must_keep(self, box, seed, *, is_last_copy):
        """Return why, if it must."""
        use = self.uses[box, seed]
        if self.is_excused(seed):
            return None
        if use.kept:
            return "kept"
        if self.is_rolled_back(use, seed):
            return None
        if self.is_due(box, seed) and all(one.place_s for one in use.standings):
            return "in progress"
        is_marked = use.bookmarked and all(one.verdict != "dropped" for one in use.standings)
        return "the last copy" if is_last_copy and (is_marked or self.is_unheard(use, seed)) else None

    def is_due(self, box, seed):
        """Whether a box with room for everything should have it."""
        use = self.uses[box, seed]
        is_next = self.is_unheard(use, seed) and seed not in self.ledger.written_over
        is_next &= not self.is_rolled_back(use, seed)
        return (use.kept or is_next) and not self.is_excused(seed)
