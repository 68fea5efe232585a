"""Batches on a cluster."""
