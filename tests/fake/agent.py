"""The protocol: MBeans in a dictionary, and the answers that an agent would give."""

import functools
import re

from amq_exporter.jolokia import objectname

_NO_BEAN = "javax.management.InstanceNotFoundException"
_NO_ATTRIBUTE = "javax.management.AttributeNotFoundException"


class _AbsentError(Exception):
    pass


class NullPointerError(Exception):
    """For an operation to raise."""


class ForbiddenError(Exception):
    """For an operation to raise."""


@functools.cache
def _parts(name):
    return name.partition(":")[0], objectname.properties(name.removesuffix(",*"))


@functools.cache
def canonical(name):
    domain, keys = _parts(name)
    return f"{domain}:{','.join(f'{key}={keys[key]}' for key in sorted(keys))}"


class Agent:
    def __init__(self):
        self.beans = {}
        # By the operation's name: a function of the MBean's name and the arguments.
        self.operations = {}
        self.requests = []

    def add(self, name, attributes):
        self.beans[canonical(name)] = attributes
        return attributes

    def remove(self, bean):
        self.beans = {name: other for name, other in self.beans.items() if other is not bean}

    def answer(self, payload):
        self.requests += payload
        return [self._item(request) for request in payload]

    def _item(self, request):
        try:
            return {"status": 200, "value": getattr(self, f"_{request['type']}")(request)}
        except _AbsentError as absent:
            return {"status": 404, "error_type": absent.args[0]}
        except NullPointerError:
            return {"status": 500, "error_type": "java.lang.NullPointerException"}
        except ForbiddenError:
            return {"status": 403, "error_type": "java.lang.SecurityException"}

    def _search(self, request):
        domain, keys = _parts(request["mbean"])
        tests = {
            key: re.compile(".*".join(map(re.escape, value.split("*"))), re.DOTALL).fullmatch
            for key, value in keys.items()
        }
        exact_keys = not request["mbean"].endswith(",*")
        return [
            name
            for name in list(self.beans)
            for its_domain, its_keys in [_parts(name)]
            if its_domain == domain
            and (its_keys.keys() == keys.keys() if exact_keys else its_keys.keys() >= keys.keys())
            and all(matches(its_keys[key]) for key, matches in tests.items())
        ]

    def _read(self, request):
        wanted = request["attribute"]
        if "*" not in request["mbean"]:
            bean, missing = self._bean(request), {".error": True, "error_type": _NO_ATTRIBUTE}
            return {attribute: bean.get(attribute, missing) for attribute in wanted}
        found = {
            name: values
            for name in self._search(request)
            if (values := {a: self.beans[name][a] for a in wanted if a in self.beans[name]})
        }
        if not found:
            raise _AbsentError(_NO_BEAN)
        return found

    def _exec(self, request):
        self._bean(request)
        return self.operations[request["operation"]](request["mbean"], *request["arguments"])

    def _bean(self, request):
        if canonical(request["mbean"]) not in self.beans:
            raise _AbsentError(_NO_BEAN)
        return self.beans[canonical(request["mbean"])]
