"""What the last snapshots and their verdicts say, for the status page, its JSON, `top` and `check`.

Nothing here reads a broker, judges a symptom, or keeps anything between requests.
"""


class NoStatusError(Exception):
    """An exporter was asked for its status and gave none. The text says why."""
