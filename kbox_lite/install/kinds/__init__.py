"""What each kind of dataset makes of its files."""
