"""The Jolokia protocol. Nothing here knows about ActiveMQ."""
