"""Which MBeans to read and what they mean. `registry.COLLECTORS` lists the collectors."""
