"""Reads a simulated run: the tree that a block ran, and the technique rules over it."""
