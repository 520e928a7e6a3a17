from tests.fake.fixtures import artemis, classic, exporter, fake, own, reader, server  # noqa: F401
