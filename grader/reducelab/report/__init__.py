"""One self-contained HTML page about one file: findings, tree, counters by line and ladder."""
