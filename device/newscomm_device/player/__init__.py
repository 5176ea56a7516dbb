"""The player as a pure state machine: no files, threads or clocks."""
