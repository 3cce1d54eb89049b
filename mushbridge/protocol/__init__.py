"""What the game and the daemon say to each other."""
