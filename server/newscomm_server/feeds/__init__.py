"""Podcast feeds: subscribe, read them, and choose the episodes to download."""
