"""Says what is going wrong on a running broker."""
