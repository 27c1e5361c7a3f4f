"""Makers of steps, one family of instructions a module."""
