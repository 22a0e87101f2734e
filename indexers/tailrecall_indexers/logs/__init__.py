"""Readers for the session logs of agent hosts."""
