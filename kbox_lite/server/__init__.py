"""`kbox serve`: a SPARQL endpoint, a JSON API and a web page. Its query workers import this package, so it is empty."""
