"""`python -m reducelab`."""

from reducelab.cli import main

main()
