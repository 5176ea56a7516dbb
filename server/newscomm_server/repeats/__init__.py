"""Find the passages that recur across the library."""
