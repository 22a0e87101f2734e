"""Measure on recorded sessions, with labels taken from what the agent did next."""
