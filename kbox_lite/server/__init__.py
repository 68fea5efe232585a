"""`kbox serve`: a SPARQL endpoint, a JSON API and a web page, over the service."""
