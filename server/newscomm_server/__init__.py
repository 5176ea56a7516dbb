"""The workstation side: intake, analysis, library and each box's outbox."""
