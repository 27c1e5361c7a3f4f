"""`reducelab bench`: many files timed beside CUB, as a table, as JSON and as a picture."""
