"""Pauses, speaker turns and jump points, found from the sound alone."""
