"""What applications really do, staged all at once: in compressed time, or real for `make trial`."""
