"""Tokens, sentences and delimited tables."""
