"""Real brokers, real JMS clients and the real exporter, all on loopback."""
