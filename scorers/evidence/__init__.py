"""What the installed sources say about a subject."""
