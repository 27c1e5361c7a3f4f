"""Starts the C judge on a built program, and converts its report. See docs/judge.md."""
