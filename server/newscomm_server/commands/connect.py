"""How every `server` command begins."""

import argparse

from newscomm_server.home import Home
from newscomm_server.library.database import Library


def open_library(args: argparse.Namespace) -> Library:
    home = Home(args.home)
    _ = home.settings  # A bad setting is reported now, and not by a worker later.
    return Library(home)
