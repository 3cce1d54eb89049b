"""The rulesets, softcode and example files that ship with mushbridge."""
