"""People in pictures: who they are, their landmarks and their appearance."""
