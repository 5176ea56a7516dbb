"""The rsync calls of one exchange."""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile

from newscomm_device.settings import SyncSettings
from newscomm_shared.document import LARGEST_BYTES
from newscomm_shared.errors import NewsCommError
from newscomm_shared.toc import INBOX, MEDIA, OUTBOX, TOC_FILE

# rsync would skip a file rewritten at the same size within a second.
ALWAYS = ("--ignore-times", "--compress")


def _for_ssh(path: str) -> str:
    """ssh splits an option at spaces, and expands % in it."""
    return json.dumps(path.replace("%", "%%"), ensure_ascii=False)


class Link:
    def __init__(self, settings: SyncSettings, sockets: Path) -> None:
        self._settings, self._sockets = settings, sockets

    def send(self, file: Path) -> None:
        # rrsync 3.5 cannot replace a file that is named as the target, so the target is its folder.
        self._rsync(self._settings.write_key, ALWAYS, str(file), self._remote(INBOX, "."))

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

    def _ssh(self, ssh_key: str | None) -> str:
        timeout_s = self._settings.timeout_s
        socket = self._sockets / ("write" if ssh_key and ssh_key == self._settings.write_key else "read")
        options = [
            *self._settings.ssh_options,
            *("BatchMode=yes", f"ConnectTimeout={timeout_s}"),
            *(f"ServerAliveInterval={timeout_s}", "ServerAliveCountMax=1"),
            # One handshake serves every call, which saves a Pi Zero seconds each time.
            *("ControlMaster=auto", f"ControlPath={socket}", "ControlPersist=5"),
        ]
        if known_hosts := self._settings.known_hosts:
            options += ["StrictHostKeyChecking=accept-new", f"UserKnownHostsFile={_for_ssh(known_hosts)}"]
        if ssh_key:
            options += ["IdentitiesOnly=yes", f"IdentityFile={_for_ssh(ssh_key)}"]
        words = ["ssh", *(f"-o{option}" for option in options)]
        # rsync splits this itself, and reads a doubled quote as one.
        return " ".join("'{}'".format(word.replace("'", "''")) for word in words)

    def _rsync(
        self, ssh_key: str | None, options: Iterable[str], source: str, target: str, names: str = ""
    ) -> None:
        command = ["rsync", f"--timeout={self._settings.timeout_s}", *options]
        if not self._settings.server.startswith("rsync://") and "::" not in self._settings.server:
            command.append(f"--rsh={self._ssh(ssh_key)}")
        # Not pipes: the shared ssh connection would hold them open after rsync had timed out.
        with TemporaryFile("w+", errors="replace") as errors:
            command += ["--", source, target]
            done = subprocess.run(command, input=names.encode(), stdout=subprocess.DEVNULL, stderr=errors)
            errors.seek(0)
            said = errors.read()
        if done.returncode:
            cause = self._cause(said) or f"rsync ended with code {done.returncode}"
            raise NewsCommError(f"cannot sync with {self._settings.server}: {cause}")

    def _cause(self, errors: str) -> str:
        if "HOST IDENTIFICATION HAS CHANGED" in errors:
            file = self._settings.known_hosts or "~/.ssh/known_hosts"
            return f"its host key has changed; if you reinstalled it, remove its line from {file}"
        if "Permission denied (" in errors and self._settings.read_key:
            return "it refuses this box's keys; `newscomm device init` prints the command that adds them"
        return next((line for line in errors.splitlines() if line and not line.startswith("Warning:")), "")
