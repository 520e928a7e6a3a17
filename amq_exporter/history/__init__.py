"""A bounded past of each destination: the one place that knows of resets, restarts and gaps."""
