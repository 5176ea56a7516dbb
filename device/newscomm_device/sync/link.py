"""The rsync calls of one exchange."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

from newscomm_device.sync.settings import SyncSettings
from newscomm_shared.document import LARGEST_BYTES
from newscomm_shared.errors import NewsCommError
from newscomm_shared.toc import INBOX, MEDIA, OUTBOX, TOC_FILE, USAGE_FILE

# rsync would skip a file rewritten at the same size within a second.
ALWAYS = ("--ignore-times", "--compress")


class Link:
    def __init__(self, settings: SyncSettings, sockets: Path) -> None:
        self._settings, self._sockets = settings, sockets

    def send_usage(self, usage: Path) -> None:
        key = self._settings.write_key
        self._rsync(key, ALWAYS, str(usage), self._remote(INBOX, USAGE_FILE))

    def fetch_toc(self, toc: Path) -> None:
        options = (*ALWAYS, f"--max-size={LARGEST_BYTES}")
        self._rsync(self._settings.read_key, options, self._remote(OUTBOX, TOC_FILE), str(toc))

    def fetch_media(self, names: Iterable[str], folder: Path) -> None:
        # Appending in place resumes even after a power cut; the caller checks every hash.
        options = ("--append", "--files-from=-", "--ignore-missing-args")
        source = self._remote(OUTBOX, f"{MEDIA}/")
        self._rsync(self._settings.read_key, options, source, f"{folder}/", "\n".join(names))

    def _remote(self, folder: str, name: str) -> str:
        server = self._settings.server
        root = server if server.endswith((":", "/")) else f"{server}/"
        return f"{root}{name}" if self._settings.read_key else f"{root}{folder}/{name}"

    def _ssh(self, key: str | None) -> str:
        timeout_s = self._settings.timeout_s
        socket = self._sockets / ("write" if key and key == self._settings.write_key else "read")
        options = [
            *self._settings.ssh_options,
            *("BatchMode=yes", f"ConnectTimeout={timeout_s}"),
            *(f"ServerAliveInterval={timeout_s}", "ServerAliveCountMax=1"),
            # One handshake serves every call, which saves a Pi Zero seconds each time.
            *("ControlMaster=auto", f"ControlPath={socket}", "ControlPersist=5"),
        ]
        words = ["ssh", *(f"-o{option}" for option in options)]
        if key:
            words += ["-oIdentitiesOnly=yes", "-i", key]
        # rsync splits this itself, and reads a doubled quote as one.
        return " ".join("'{}'".format(word.replace("'", "''")) for word in words)

    def _rsync(
        self, key: str | None, options: Iterable[str], source: str, target: str, names: str = ""
    ) -> None:
        command = ["rsync", f"--timeout={self._settings.timeout_s}", *options]
        if not self._settings.server.startswith("rsync://") and "::" not in self._settings.server:
            command.append(f"--rsh={self._ssh(key)}")
        done = subprocess.run(
            [*command, "--", source, target], input=names, capture_output=True, errors="replace"
        )
        if done.returncode:
            lines = [line for line in done.stderr.splitlines() if not line.startswith(("Warning:", "@"))]
            cause = lines[0] if lines else f"rsync ended with code {done.returncode}"
            raise NewsCommError(f"cannot sync with {self._settings.server}: {cause}")
