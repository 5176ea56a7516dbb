"""The real daemon on mock pins and an emulated display."""
