"""A student's folder: what `init` makes and the other commands keep up to date."""
