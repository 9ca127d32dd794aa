"""Tables, documents and atomic writes."""
