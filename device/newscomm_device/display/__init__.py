"""The 16x2 character display."""
