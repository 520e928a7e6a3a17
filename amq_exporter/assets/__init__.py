"""Writes the rules, runbooks, dashboards and examples into a folder, fitted to one site."""


class AssetsError(Exception):
    pass
