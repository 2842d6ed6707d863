"""The commands: argument parsing and pages, no algorithms."""
