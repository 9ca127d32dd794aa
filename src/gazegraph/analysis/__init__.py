"""Trials, areas, looking time, quality and export."""
