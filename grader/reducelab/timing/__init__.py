"""Speed on a real GPU. docs/performance.md describes the method."""
