"""Prepare a removed recording again, from its original or its feed."""

from newscomm_server.feeds.selection import fetch_again
from newscomm_server.folders.notice import import_again
from newscomm_server.library import removal
from newscomm_server.library.database import Library


def bring_back(library: Library, recording_id: str) -> bool:
    """Queue the work unless it is under way, and return whether there is anything to do it from."""
    with library.transaction():
        if queued := import_again(library, recording_id) or fetch_again(library, recording_id):
            removal.set_returning(library, recording_id)
    return queued
