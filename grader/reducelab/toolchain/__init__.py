"""Finding nvcc, and turning a source file into a program that the judge can serve."""
