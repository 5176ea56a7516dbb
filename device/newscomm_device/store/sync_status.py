"""How the last sync went, for the display."""

from dataclasses import dataclass
from typing import Literal

from newscomm_device.home import Home
from newscomm_shared.document import Document
from newscomm_shared.errors import FormatError


@dataclass(frozen=True)
class SyncStatus(Document):
    FORMAT = "newscomm-sync"

    state: Literal["never", "syncing", "done", "failed"] = "never"
    detail: str = ""


def load_status(home: Home) -> SyncStatus:
    try:
        return SyncStatus.load(home.sync_status)
    except (OSError, FormatError):
        return SyncStatus()
