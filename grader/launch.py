"""What build/bin/reducelab runs: the package beside this file, with nothing installed."""

from reducelab.cli import main

main()
