"""What is being looked at."""
