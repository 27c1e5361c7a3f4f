"""Small mutations of the right answers: a GPU says which are wrong, and none of those may pass."""
