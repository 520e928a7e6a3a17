"""Reads an ActiveMQ Classic broker into a snapshot."""
