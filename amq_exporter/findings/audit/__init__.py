"""What a configuration will do when space runs out or a message fails."""
