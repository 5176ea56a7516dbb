"""Whether a Pi's card is mounted so as to survive power cuts."""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

from newscomm_shared.errors import NewsCommError

ROOT, BOOT, DATA = Path("/"), Path("/boot/firmware"), Path("/var/lib/newscomm")
SPARING = {"noatime", "lazytime"}  # Without these, each saved place also writes its file's time stamps.


class Mount(NamedTuple):
    fstype: str
    options: set[str]


def check_card(home: Path) -> str | None:
    """Describe a Pi's card, or raise if it is not as it was set up. Return None on any other computer."""
    if not BOOT.is_dir():
        return None
    return judge(home.resolve(), _mounts("--kernel"), has_data_area=DATA in _mounts("--fstab"))


def judge(home: Path, mounts: dict[Path, Mount], *, has_data_area: bool) -> str:
    holder = next(folder for folder in (home, *home.parents) if folder in mounts)
    locked, options = mounts[ROOT].fstype == "overlay", mounts[holder].options
    if has_data_area and DATA not in mounts:
        raise NewsCommError("the data area is not mounted; run the playbook to repair it")
    if mounts[holder].fstype in ("overlay", "tmpfs"):
        raise NewsCommError(f"{home} is in memory, so places and recordings are lost at power off")
    if "ro" in options:
        raise NewsCommError(f"{holder} has gone read-only; reboot to repair it")
    if missing := sorted(SPARING - options):
        raise NewsCommError(f"{holder} lacks {' and '.join(missing)}, which wears the card; run the playbook")
    if not has_data_area:
        return "there is no data area, so the system is writable and a power cut can damage it"
    if not locked or (BOOT in mounts and "rw" in mounts[BOOT].options):
        raise NewsCommError("the system is writable, so a power cut can damage it; run the playbook")
    return "the system is read-only and the data area is writable"


def _mounts(table: str) -> dict[Path, Mount]:
    command = ["findmnt", table, "--json", "--list", "--output", "TARGET,FSTYPE,OPTIONS"]
    listing = subprocess.run(command, capture_output=True).stdout
    rows = json.loads(listing)["filesystems"] if listing else []
    return {Path(row["target"]): Mount(row["fstype"], set(row["options"].split(","))) for row in rows}
