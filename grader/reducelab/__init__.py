"""A course on GPU reduction, with a grader that needs no GPU and explains itself."""

__version__ = "1.0.0"
