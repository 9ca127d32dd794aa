"""The monitor: pages on loopback that show a running graph, or a bag."""
