"""The table of jobs, and the worker processes that do them."""
