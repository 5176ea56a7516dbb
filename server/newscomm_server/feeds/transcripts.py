"""The transcript that a publisher keeps in a file of its own (podcast:transcript)."""

import logging
from pathlib import Path

from newscomm_server.feeds import web
from newscomm_server.feeds.addresses import FeedError
from newscomm_server.feeds.fetch import COMPRESSED
from newscomm_server.words.captions import LARGEST_BYTES

log = logging.getLogger(__name__)
LIMIT_S = 30


def fetch_transcript(address: str, access: web.Access, path: Path) -> None:
    """An episode plays without its transcript, so a failure only leaves no file."""
    try:
        with web.get(address, access, COMPRESSED, limit_s=LIMIT_S) as answer:
            content = b"".join(answer.chunks(LARGEST_BYTES))
        path.write_bytes(content)
    except (FeedError, OSError) as error:
        path.unlink(missing_ok=True)
        log.warning("An episode goes without its publisher's transcript: %s", error)
