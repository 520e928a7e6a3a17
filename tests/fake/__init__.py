"""A Jolokia agent with no JVM. test_contract.py holds it against the real ones."""
