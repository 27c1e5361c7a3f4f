"""The things that the rest speaks of, one class each, and how they are read and written."""
