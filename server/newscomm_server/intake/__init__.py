"""Find audio in the watch folders and take it into the library."""
