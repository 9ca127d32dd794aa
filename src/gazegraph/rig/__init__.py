"""Faces, cameras' geometry, focus optics and the rig planner."""
