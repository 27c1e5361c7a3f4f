"""What the commands print. Colour is left out in a pipe and under NO_COLOR."""
