"""Bags and vendor files."""
