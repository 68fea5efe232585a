"""What is learned from a graph itself, by distant supervision, with no labels."""
