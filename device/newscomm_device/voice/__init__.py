"""Spoken commands and notes. Only `lazy_ear` is imported by a box that is not listening."""
