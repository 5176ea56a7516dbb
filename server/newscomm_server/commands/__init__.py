"""One module for each command that the server side adds to `newscomm`.

A command imports what only it needs inside its function, so that the others start quickly.
"""
