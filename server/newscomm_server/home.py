"""The server's folder."""

from functools import cached_property
from pathlib import Path

from newscomm_server.settings import FIRST_SETTINGS, Settings
from newscomm_shared.errors import NewsCommError
from newscomm_shared.settings import load_settings


class Home:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings_file = root / "server.toml"
        self.database = root / "library.db"
        self.incoming = root / "incoming"
        self.media = root / "media"
        self.drafts = root / "drafts"
        self.downloads = root / "downloads"  # Not among the drafts, which a restart clears.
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

    def create(self) -> None:
        """Make whatever is missing, and change nothing that exists."""
        watched = [self.incoming / name for name in ("radio", "podcasts", "books")]
        for folder in (*watched, self.media, self.drafts, self.boxes):
            folder.mkdir(parents=True, exist_ok=True)
        if not self.settings_file.exists():
            self.settings_file.write_text(FIRST_SETTINGS)
