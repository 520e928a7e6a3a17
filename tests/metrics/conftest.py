from tests.fake.fixtures import artemis, classic, fake, own, reader, server  # noqa: F401
