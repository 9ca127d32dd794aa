"""Reports, overlays and the monitor page."""
