"""The system that a ruleset file describes for itself: its dice, what they count, and its rules."""
