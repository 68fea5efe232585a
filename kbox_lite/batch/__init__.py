"""Many documents or subjects, on this machine's cores or on a cluster."""
