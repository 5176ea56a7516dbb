"""The server's machine settings, server.toml."""

import os
import re
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from typing import Literal

from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import typed_path
from newscomm_shared.settings import read_typed_file
from newscomm_shared.shapes import ShapeError

SourceKind = Literal["news", "podcast", "book"]
USUAL_PORT, SHORTEST_PASSWORD = 8990, 8
USER_AGENT = "NewsComm"

FIRST_SETTINGS = """\
# Settings of this machine. NewsComm never rewrites this file; restart the server after a change.
version = 1

# A file is imported once it has not changed for this long.
# settle_s = 3

# The cores that all of the server's analysis shares. The default is every core.
# threads = 2

# The Piper voice that speaks titles and prompts, or "" for a box that only makes short sounds.
# voice = "en_US-ljspeech-medium"

# The Whisper model that transcribes: "tiny", "base" or "small". With "", nothing is transcribed: stories
# are guessed from the sound, and a box with a bleep list gets nothing new.
# whisper = "base"

# How long the library keeps old bulletins and heard recordings, and the most media that it holds.
# keep_news_days = 7
# keep_heard_days = 30
# library_gb = 20

# What the server calls itself to publishers. Some turn away names that they do not know.
# user_agent = "NewsComm"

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


def usable_cores(most: int | None = None) -> int:
    cores = len(os.sched_getaffinity(0))
    return min(most or cores, cores)


@dataclass(frozen=True, kw_only=True)
class ConsoleSettings:
    listen: str = "127.0.0.1"
    port: int | None = None  # The usual one, or any that is free.
    password_file: str | None = None

    def __post_init__(self) -> None:
        try:
            address = ip_address(self.listen)
        except ValueError:
            raise ShapeError(
                f"is {self.listen!r}; use an address such as 127.0.0.1 or 0.0.0.0", "listen"
            ) from None
        if not (address.is_loopback or self.password_file):
            raise ShapeError(
                f"is missing; the console needs a password to listen on {self.listen}", "password_file"
            )
        if self.port is not None and not 0 <= self.port < 2**16:
            raise ShapeError(f"is {self.port}; use 1 to 65535", "port")

    def password(self, home: Path) -> str | None:
        if not self.password_file:
            return None
        path = home / typed_path(self.password_file)
        if len(password := read_typed_file(path).strip()) < SHORTEST_PASSWORD:
            raise NewsCommError(
                f"{path}: the password is too short; use {SHORTEST_PASSWORD} characters or more"
            )
        return password


@dataclass(frozen=True, kw_only=True)
class Watch:
    path: str
    kind: SourceKind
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
    user_agent: str = USER_AGENT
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
        if not re.fullmatch(r"[!-~][ -~]{0,499}", self.user_agent):
            raise ShapeError(
                f"is {self.user_agent!r}; use 1 to 500 ASCII characters on one line", "user_agent"
            )

    @property
    def cores(self) -> int:
        return usable_cores(self.threads)
