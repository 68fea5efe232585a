"""The entities that are most a value: every entity's scores are indexed, and a search joins them with prominence."""
