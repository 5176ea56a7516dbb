"""Spoken commands and notes. Only `meanings` is imported by a box that is not listening."""
