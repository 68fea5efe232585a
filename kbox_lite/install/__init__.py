"""Making datasets: plan, fetch, read, load, index, publish."""
