"""Terms, what predicates are for, and the names that entities go by."""
