"""The server's folder and its machine settings."""

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from newscomm_server.web.settings import ConsoleSettings
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import typed_path
from newscomm_shared.settings import load_settings
from newscomm_shared.shapes import ShapeError

FIRST_SETTINGS = """\
# Settings of this machine. NewsComm never rewrites this file; restart the server after a change.
version = 1

# A file is taken once it has not changed for this long.
# settle_s = 3

# Threads for analysis. The default is every core.
# threads = 2

# The Piper voice that speaks titles and prompts, or "" for a box that only makes short sounds.
# voice = "en_US-ljspeech-medium"

# The Whisper model that transcribes: "tiny", "base" or "small". With "", nothing is transcribed, so a box
# with a bleep list gets nothing new.
# whisper = "base"

# How long the library keeps old bulletins and heard recordings, and the most media that it holds.
# keep_news_days = 7
# keep_heard_days = 30
# library_gb = 20

# The web console. To reach it from other machines, listen on 0.0.0.0 and name a file that holds a password.
# [console]
# listen = "127.0.0.1"
# port = 8990
# password_file = "console-password"

# More folders to watch. Repeat the table for each, below all the settings above.
# [[watch]]
# path = "/mnt/nas/audiobooks"
# kind = "book"  # or "news" or "podcast"
# poll_s = 60    # The default on a network share. With 0, the system's change events are used.
"""


@dataclass(frozen=True, kw_only=True)
class Watch:
    path: str
    kind: Literal["news", "podcast", "book"]
    poll_s: float | None = None

    def __post_init__(self) -> None:
        if not self.path.startswith(("/", "~/")):
            raise ShapeError(f"is {self.path!r}; use a full path on the server, such as /mnt/nas", "path")
        if self.poll_s is not None and self.poll_s < 0:
            raise ShapeError(f"is {self.poll_s:g}; use seconds, or 0 for change events", "poll_s")

    @property
    def folder(self) -> Path:
        return Path(os.path.normpath(typed_path(self.path)))


@dataclass(frozen=True, kw_only=True)
class Settings:
    settle_s: float = 3.0
    threads: int | None = None
    voice: str = "en_US-ljspeech-medium"
    whisper: Literal["", "tiny", "base", "small"] = "base"
    keep_news_days: float = 7
    keep_heard_days: float = 30
    library_gb: float = 20.0
    console: ConsoleSettings = field(default_factory=ConsoleSettings)
    watch: tuple[Watch, ...] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.settle_s <= 3600:
            raise ShapeError(f"is {self.settle_s:g}; use 0 to 3600", "settle_s")
        if self.threads is not None and self.threads < 1:
            raise ShapeError(f"is {self.threads}; use 1 or more", "threads")
        if not re.fullmatch(r"([a-z]{2,3}_[A-Z]{2}-\w+-\w+)?", self.voice):
            raise ShapeError(f"is {self.voice!r}; use a Piper voice such as en_GB-cori-high", "voice")
        for name in ("keep_news_days", "keep_heard_days"):
            if (days := getattr(self, name)) < 0:
                raise ShapeError(f"is {days:g}; use 0 or more", name)
        if self.library_gb <= 0:
            raise ShapeError(f"is {self.library_gb:g}; use more than 0", "library_gb")


class Home:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings_file = root / "server.toml"
        self.database = root / "library.db"
        self.incoming = root / "incoming"
        self.media = root / "media"
        self.drafts = root / "drafts"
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
