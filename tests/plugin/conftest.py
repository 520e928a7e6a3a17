from tests.faults.fixtures import reader
from tests.scenarios.conftest import broker, check, exporter, watch

__all__ = ["broker", "check", "exporter", "reader", "watch"]
