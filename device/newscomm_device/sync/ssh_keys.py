"""The box's two ssh keys. Their private halves never leave it."""

import re
import socket
import subprocess
from pathlib import Path

from newscomm_device.home import Home
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import flush


def files_for(server: str, home: Home) -> dict[str, str]:
    """Return the ssh settings for a new box. Only `user@host:`, with no path, has restricted ssh keys."""
    if not re.fullmatch(r"[^/]*[^/:]:", server):
        return {}
    return {name: str(home.root / "keys" / name) for name in ("read_key", "write_key", "known_hosts")}


def public_key(private: Path) -> str:
    """Return an ssh key's public half, making the pair if there is none."""
    if not private.exists():
        private.parent.mkdir(mode=0o700, exist_ok=True)
        _keygen("-q", "-t", "ed25519", "-N", "", "-f", private)
        flush(private)
        flush(private.parent)
    return " ".join(_keygen("-y", "-P", "", "-f", private).split()[:2])


def box_name() -> str:
    return re.sub(r"[^\w-]", "", socket.gethostname().partition(".")[0])[:40] or "car"


def _keygen(*words: str | Path) -> str:
    done = subprocess.run(["ssh-keygen", *words], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise NewsCommError(f"ssh-keygen: {done.stderr.strip().splitlines()[-1]}")
    return done.stdout
