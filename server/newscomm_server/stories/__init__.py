"""Finds the stories in a recording from its words, with the sound as further evidence."""
