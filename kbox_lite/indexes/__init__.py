"""What is worked out from a dataset to read it quickly."""
