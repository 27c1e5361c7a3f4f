"""One module a command. cli.py says how they are found."""
