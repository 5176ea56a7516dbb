"""Where a box keeps its files. Player and sync are separate processes, and each file has one writer."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import sole_use


class Home:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings = root / "device.toml"
        # Written by sync.
        self.media = root / "media"
        self.shelf = root / "shelf.json"
        self.transit = root / "transit"
        self.sync_status = root / "sync.json"
        self.card = root / "card.txt"
        # Written by the player.
        self.usage = root / "usage.json"
        self.usage_spare = root / "usage.spare.json"
        self.recent = root / "usage.recent"
        self.playing = root / "playing.txt"
        self.notes = root / "notes"  # Sync clears away those that are settled with the server.

    def command(self, name: str) -> list[str]:
        """Return the words that start another of this box's commands, as a process of its own."""
        return [sys.executable, "-m", "newscomm_shared", "device", name, "--home", str(self.root)]

    @contextmanager
    def player_running(self) -> Iterator[None]:
        """Held by the player while it runs. It keeps out a second player, and protects what is playing."""
        self.media.mkdir(exist_ok=True)
        with sole_use(self.root, busy=f"a player is already running in {self.root}"), sole_use(self.media):
            yield

    def playing_now(self) -> list[str]:
        """Return the ids of the current recording and of any that is visited, if a player is running."""
        try:
            with sole_use(self.media, busy="a player is running"):
                return []
        except NewsCommError:
            return (
                self.playing.read_text(errors="replace").strip().splitlines() if self.playing.exists() else []
            )
