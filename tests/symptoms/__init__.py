"""The judge on simulated queues, whose every message is known."""
