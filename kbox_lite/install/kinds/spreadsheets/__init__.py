"""An ordinary table as a graph: an entity a row, and a predicate a column."""
