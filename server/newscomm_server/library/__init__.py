"""Every table, and the store of hash-named media. Other layers ask by name and get typed records."""
