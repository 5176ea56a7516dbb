"""Failures that a person can act on."""


class NewsCommError(Exception):
    """Printed as one line that names the cause. Any other exception is a bug and keeps its traceback."""


class FormatError(NewsCommError):
    """A stored or received file is damaged, or is not what its name says."""


class NewerFormatError(FormatError):
    """A file comes from a later NewsComm. It is whole, so it must never be overwritten as damaged."""
