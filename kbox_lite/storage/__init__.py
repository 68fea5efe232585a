"""The home and its datasets, as they lie on disk."""
