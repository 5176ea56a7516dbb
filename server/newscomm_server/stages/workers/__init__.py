"""The processes that do the jobs, and how they share the machine."""
