"""Which MBeans to read and what they mean. `source.BrokerSource` is the way in."""
