"""Reading what a player typed into an order, or refusing it. It never guesses."""
