"""check, audit, the findings metric and the status page."""
