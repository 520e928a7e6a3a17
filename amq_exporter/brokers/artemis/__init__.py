"""Reads an ActiveMQ Artemis broker into a snapshot.

An address's MessageCount, NumberOfMessages and QueueCount are never read: they wait for a
broker-wide management lock.
"""
