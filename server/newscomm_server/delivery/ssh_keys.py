"""The authorized_keys file that confines each box to its own outbox and inbox."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from newscomm_server.home import Home
from newscomm_shared.document import LARGEST_BYTES
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import sole_use, write_safely
from newscomm_shared.toc import INBOX, NOTES_FILE, OUTBOX, USAGE_FILE

UPLOAD_S = 60
_PUBLIC_KEY = re.compile(r"((?:ssh|ecdsa)-[\w-]+) +(AAAA[A-Za-z0-9+/]{60,}={0,2})(?: .*)?", re.ASCII)


class SshKeys(NamedTuple):
    read: str
    write: str


def public_keys(read: str, write: str) -> SshKeys:
    """Check two lines as they stand in .pub files, and drop their comments."""
    found = [_PUBLIC_KEY.fullmatch(text.strip()) for text in (read, write)]
    if not all(found):
        # The text is not repeated, since it may be a private key.
        raise NewsCommError(
            f"the {'write' if found[0] else 'read'} key is not a public key; "
            "give its line in quotes, such as 'ssh-ed25519 AAAA...'"
        )
    keys = SshKeys(*(f"{key[1]} {key[2]}" for key in found if key))
    if keys.read == keys.write:
        raise NewsCommError("the read key and the write key are the same; a box needs two")
    return keys


def authorize(home: Home, box: str, keys: SshKeys | None) -> None:
    """Replace a box's keys. With none, it is locked out."""
    with sole_use(home.boxes):
        file = home.authorized_keys
        lines = file.read_text().splitlines() if file.exists() else []
        lines = [line for line in lines if not line.endswith(f" newscomm:{box}")]
        if keys:
            folder = (home.boxes / box).absolute()
            if not str(folder).isprintable():
                raise NewsCommError(f"sshd cannot be told of {str(folder)!r}; use a home with a plain name")
            # sshd obeys the first line that has a key, so a shared key would reach the wrong box.
            if used := [line for line in lines if any(f" {key} " in line for key in keys)]:
                owner = used[0].rpartition(":")[2]
                raise NewsCommError(f"box {owner} already has that key; each box needs its own")
            for key, command in zip(keys, (_reading(folder), _writing(folder)), strict=True):
                lines.append(
                    'restrict,command="{}" {} newscomm:{}'.format(command.replace('"', r"\""), key, box)
                )
        write_safely(file, "".join(f"{line}\n" for line in lines).encode())
        file.chmod(0o600)  # sshd ignores a file that a group can write.


def _reading(folder: Path) -> str:
    return f"rrsync -ro {shlex.quote(str(folder / OUTBOX))}"


def _writing(folder: Path) -> str:
    """rrsync bounds where a box writes but not how much, so all but its two files are then swept away."""
    kept = f"'(' -path ./{USAGE_FILE} -o -path ./{NOTES_FILE} ')'"
    steps = (
        f"cd {shlex.quote(str(folder / INBOX))} || exit",
        f"ulimit -f {LARGEST_BYTES // 512}",
        # A lock would outlive a dropped link, and turn the next sync away.
        f"timeout {UPLOAD_S} rrsync -wo -munge -no-del -no-lock .",
        "code=$?",
        "chmod -R u+rwX .",
        f"find . -mindepth 1 ! '(' {kept} -type f ')' -delete",
        "exit $code",
    )
    return "; ".join(steps)
