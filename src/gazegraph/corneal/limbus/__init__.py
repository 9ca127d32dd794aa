"""The iris's outline in a picture of an eye."""
