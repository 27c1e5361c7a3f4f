"""SVG pictures of simulated runs, for the report and for the lessons."""
