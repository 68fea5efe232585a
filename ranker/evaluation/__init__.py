"""Measuring a ranking against judgements."""
