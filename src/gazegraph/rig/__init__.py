"""A rig's cameras, focus optics and planner."""
