"""Gaze tracking for lab and social robots, as a graph of ROS 2 nodes."""

__version__ = "0.1.0"
