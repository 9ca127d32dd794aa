"""Eye-movement events, and SacCalib's warp."""
