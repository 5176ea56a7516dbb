"""Chapters that a publisher keeps in a JSON file of their own (podcast:chapters)."""

import json
import logging

from newscomm_server.feeds import web
from newscomm_server.feeds.addresses import FeedError
from newscomm_server.feeds.parse import speakable
from newscomm_server.feeds.show_notes import MOST_CHAPTERS
from newscomm_shared.structure import Chapter

log = logging.getLogger(__name__)
LARGEST_BYTES, LIMIT_S = 2_000_000, 30


def fetch_chapters(address: str, access: web.Access) -> list[Chapter]:
    """An episode plays without its chapters, so a failure gives none."""
    try:
        with web.get(address, access, {}, limit_s=LIMIT_S) as answer:
            listed = json.loads(b"".join(answer.chunks(LARGEST_BYTES)))["chapters"][:MOST_CHAPTERS]
        return [
            Chapter(float(one["startTime"]), speakable(one.get("title") or ""))
            for one in listed
            if one.get("toc", True)
        ]
    except FeedError as error:
        log.warning("An episode goes without its chapters: %s", error)
    except ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError:
        log.warning("An episode goes without its chapters: their file is damaged")
    return []
