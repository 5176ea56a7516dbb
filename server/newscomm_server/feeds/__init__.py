"""Podcast feeds: subscribe, poll, download, and take episodes into the library."""
