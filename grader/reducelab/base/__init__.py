"""What any program needs: errors, files, text, paths, limits, a cache and TOML."""
