"""Judgements on a snapshot or a configuration file, shared by check, audit and the server."""
