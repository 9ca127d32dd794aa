"""Launch files, the supervisor of their nodes, and reprocessing."""
