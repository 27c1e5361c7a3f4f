"""Gradescope's autograder: bundle.py makes the zip, whose two scripts then call autograder.py."""
