# A named thing that may be looked at.

string name  # unique
