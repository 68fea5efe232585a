"""Warm models and stoppable workers, under any protocol. Query workers import this package, so it is empty."""
