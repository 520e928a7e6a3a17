"""Turns configuration files and verdicts into findings for `audit`, `check` and the status page.

`audit` judges a configuration, `live` a running broker, and `steps` the attempt to reach one.
"""
