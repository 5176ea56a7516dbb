"""The server's folder."""

from functools import cached_property
from pathlib import Path

from newscomm_server.settings import FIRST_SETTINGS, Settings
from newscomm_shared.errors import NewsCommError
from newscomm_shared.settings import load_settings
from newscomm_shared.toc import INBOX, MEDIA, OUTBOX


class Home:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings_file = root / "server.toml"
        self.database = root / "library.db"
        self.journals = self.journals_of(self.database)
        self.incoming = root / "incoming"
        self.media = root / "media"
        self.drafts = root / "drafts"
        self.downloads = root / "downloads"  # Not among the drafts, which a restart clears.
        self.captures = root / "captures"  # Of live streams.
        self.damaged = root / "damaged"
        self.notes = root / "notes"
        self.boxes = root / "boxes"
        self.authorized_keys = root / "authorized_keys"

    @cached_property
    def settings(self) -> Settings:
        settings = load_settings(self.settings_file, Settings) if self.settings_file.exists() else Settings()
        # A file has one kind, and the library must never take in its own media.
        folders = [self.incoming, self.media, self.drafts, self.boxes]
        for folder in (one.folder for one in settings.watch):
            for other in folders:
                if folder.is_relative_to(other) or other.is_relative_to(folder):
                    raise NewsCommError(
                        f"{self.settings_file}: watch.path {folder} overlaps {other}; use a separate folder"
                    )
            folders.append(folder)
        return settings

    @staticmethod
    def journals_of(database: Path) -> list[Path]:
        return [Path(f"{database}{suffix}") for suffix in ("-wal", "-shm")]

    def make_folders(self) -> None:
        for folder in (self.incoming, self.media, self.drafts, self.boxes):
            folder.mkdir(parents=True, exist_ok=True)

    def make_exchange(self, box: str) -> Path:
        for part in (INBOX, f"{OUTBOX}/{MEDIA}"):
            (self.boxes / box / part).mkdir(parents=True, exist_ok=True)
        return self.boxes / box

    def create(self) -> None:
        """Make whatever is missing, and change nothing that exists."""
        self.make_folders()
        for name in ("radio", "podcasts", "books"):
            (self.incoming / name).mkdir(exist_ok=True)
        if not self.settings_file.exists():
            self.settings_file.write_text(FIRST_SETTINGS)
