"""What is kept on disk: a capture's stream as it came, in a file for each unbroken run."""

from pathlib import Path

from newscomm_server.home import Home
from newscomm_server.library.stations import Capture


def folder_of(home: Home, capture: Capture) -> Path:
    """Not named by its id, which a restored library would use again."""
    return home.captures / f"{capture.source_id}-{capture.due:.0f}"


def pieces_of(home: Home, capture: Capture) -> list[Path]:
    """In order. Each was last changed when its last sound came."""
    return sorted(folder_of(home, capture).glob("*.piece"))


def new_piece(home: Home, capture: Capture) -> Path:
    (folder := folder_of(home, capture)).mkdir(parents=True, exist_ok=True)
    return folder / f"{len(pieces_of(home, capture)):05}.piece"


def earlier_sounds_of(home: Home, source_id: int) -> Path:
    """The folder of the fingerprints by which a station's jingles are known."""
    return home.captures / f"{source_id}-earlier"
