"""Says what a broker's configuration will do when space runs out or a message fails."""
