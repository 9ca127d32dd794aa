"""The room's lights as a cue: where they show in the cornea, against the iris."""
