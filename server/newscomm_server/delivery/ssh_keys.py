"""The authorized_keys file that confines each box to its own outbox and inbox."""

import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from newscomm_server.home import Home
from newscomm_shared.document import LARGEST_BYTES
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import sole_use, write_safely
from newscomm_shared.notes import Notes
from newscomm_shared.toc import INBOX, NOTES_FILE, OUTBOX, USAGE_FILE
from newscomm_shared.usage import Usage

UPLOAD_S = 60
UPLOADS = "uploads"  # Beside the inbox.
MOST_UPLOADS = 4  # At once. More than one, since a dropped link holds its place until its time is up.
_UPLOAD_MEMORY_KB = 500_000  # rsync holds a sender's whole list of names before it refuses it.
_PUBLIC_KEY = re.compile(r"((?:ssh|ecdsa)-[\w-]+) +(AAAA[A-Za-z0-9+/]{60,}={0,2})(?: .*)?", re.ASCII)
# As every release has written it. The command tells the read key from the write key.
_OUR_LINE = re.compile(
    r'restrict,command="(?:(?P<reads>rrsync -ro )|cd .*rsync ).*"'
    r" (?P<key>\S+ \S+) newscomm:(?P<box>\w[\w.-]*)"
)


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
        lines = [line for line in _load(home) if not line.endswith(f" newscomm:{box}")]
        if keys:
            # sshd obeys the first line that has a key, so a shared key would reach the wrong box.
            if used := [line for line in lines if any(f" {key} " in line for key in keys)]:
                owner = used[0].rpartition(":")[2]
                raise NewsCommError(f"box {owner} already has that key; each box needs its own")
            lines += [_line(home, box, keys.read, reads=True), _line(home, box, keys.write, reads=False)]
        _save(home, lines)


def refresh(home: Home) -> None:
    """Give every box's keys today's commands and today's path, as after an upgrade, a move or a restore."""

    def current(line: str) -> str:
        ours = _OUR_LINE.fullmatch(line)
        return _line(home, ours["box"], ours["key"], reads=bool(ours["reads"])) if ours else line

    if not home.authorized_keys.exists():
        return
    home.boxes.mkdir(exist_ok=True)
    with sole_use(home.boxes):
        lines = _load(home)
        if (wanted := [current(line) for line in lines]) != lines:
            _save(home, wanted)


def boxes_with_keys(home: Home) -> set[str]:
    return {ours["box"] for line in _load(home) if (ours := _OUR_LINE.fullmatch(line))}


def _load(home: Home) -> list[str]:
    """Other people's lines must come through byte for byte, whatever their encoding."""
    content = home.authorized_keys.read_bytes() if home.authorized_keys.exists() else b""
    return os.fsdecode(content).removesuffix("\n").split("\n") if content else []


def _save(home: Home, lines: list[str]) -> None:
    write_safely(home.authorized_keys, os.fsencode("".join(f"{line}\n" for line in lines)))
    home.authorized_keys.chmod(0o600)  # sshd ignores a file that a group can write.


def _line(home: Home, box: str, key: str, *, reads: bool) -> str:
    folder = (home.boxes / box).absolute()
    if not str(folder).isprintable():
        raise NewsCommError(f"sshd cannot be told of {str(folder)!r}; use a home with a plain name")
    command = (_reading if reads else _writing)(folder).replace('"', r"\"")
    return f'restrict,command="{command}" {key} newscomm:{box}'


def _reading(folder: Path) -> str:
    return f"rrsync -ro {shlex.quote(str(folder / OUTBOX))}"


def _writing(folder: Path) -> str:
    """rrsync bounds where a box writes but not how much, so rsync is run with our options and not the box's.

    Its target is an existing file, for which it refuses a list of more than one. That loses the file's
    name, so its format tells where it belongs.
    """
    places = {Usage.FORMAT: USAGE_FILE, Notes.FORMAT: NOTES_FILE}
    slots = " ".join(f"{UPLOADS}/{number}" for number in range(MOST_UPLOADS))
    steps = (
        f"cd {shlex.quote(str(folder))} && mkdir -p {INBOX} {slots} || exit",
        'refuse() { echo "$1" >&2; exit 1; }',
        # All that is taken from the box's command is what its rsync can do, which both ends must agree on.
        r"""can=$(expr "x$SSH_ORIGINAL_COMMAND" : 'xrsync --server -Ize\([0-9]*\.[A-Za-z]*\) ')"""
        " || refuse 'this key only sends usage and notes'",
        f"for slot in {slots}; do exec 9<$slot; flock -n 9 && break; done",
        "flock -n 9 || refuse 'too many uploads at once; try again in a minute'",
        "trap 'rm -rf $slot/file' EXIT",
        "rm -rf $slot/file && touch $slot/file || exit",
        f"ulimit -f {LARGEST_BYTES // 512}",
        f"ulimit -v {_UPLOAD_MEMORY_KB}",
        f"timeout -k 5 {UPLOAD_S} rsync --server -Ize$can --inplace . $slot/file || exit",
        *(
            f"""grep -qs '"format": *"{kind}"' $slot/file && {{ mv -f $slot/file {INBOX}/{name}; exit; }}"""
            for kind, name in places.items()
        ),
        "refuse 'that is neither usage nor notes'",
    )
    return "; ".join(steps)
