"""Durable notes, and the rules for what may be recalled."""
