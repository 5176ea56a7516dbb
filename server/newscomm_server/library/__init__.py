"""The SQLite library and its store of hash-named media."""
