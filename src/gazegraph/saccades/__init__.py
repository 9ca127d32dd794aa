"""Eye-movement events, and recalibration from them."""
