"""Functions from a destination's past and settings to a measure, its limit and a cause."""
