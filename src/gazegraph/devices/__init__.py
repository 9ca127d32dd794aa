"""Drivers for trackers, cameras and lens controllers."""
