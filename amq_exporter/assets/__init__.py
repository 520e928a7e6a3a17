"""The rules, runbooks, dashboards and examples, written out for one site."""


class AssetsError(Exception):
    pass
