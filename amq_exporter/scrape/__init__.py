"""Targets, deadlines, shared reads and what is remembered. `fleet.Fleet` is the way in."""
