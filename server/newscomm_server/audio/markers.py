"""The chapters that OverDrive, the libraries' lending service, keeps in a tag."""

import html
import re

from newscomm_shared.structure import Chapter

TAG = "overdrive mediamarkers"
_TIME = re.compile(r"<Time>\s*(?:(\d{1,3}):)?(\d{1,5}):(\d\d?(?:\.\d+)?)\s*<")
_NAME = re.compile(r"<Name>([^<]*)")


def parse_markers(tag: str) -> list[Chapter]:
    """An XML parser would lose them all over one bare ampersand."""
    chapters = []
    for marker in tag.split("<Marker>"):
        if time := _TIME.search(marker):
            hours, minutes, seconds = map(float, time.groups("0"))
            name = html.unescape("".join(_NAME.findall(marker)))
            chapters.append(Chapter(3600 * hours + 60 * minutes + seconds, name))
    return chapters
