"""Ellipses, edges, projection, vectors and the screen."""
