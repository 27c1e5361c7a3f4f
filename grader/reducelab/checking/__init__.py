"""Judges one file: plans its cases, runs them, explains what went wrong, and scores it."""
