"""One module for each node, holding the class of the same name."""
