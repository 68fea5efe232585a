"""From RDF as it is published to valid N-Quads."""
