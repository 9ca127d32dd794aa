"""Each kind of input as a `Recording`."""
