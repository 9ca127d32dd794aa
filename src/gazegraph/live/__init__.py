"""A running graph as a program sees it, with ROS or without."""
