"""Find audio in the watch folders, and queue it to be imported."""
