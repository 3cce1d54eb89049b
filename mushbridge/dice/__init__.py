"""Rule systems, plain notation and exact distributions. Randomness is always passed in."""
