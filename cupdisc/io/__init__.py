"""Finding files, and reading photos, labels and tables."""
