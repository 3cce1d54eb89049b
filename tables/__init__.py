"""The d1000 tables that ship with mushbridge."""
