"""What is going wrong on a running broker."""
