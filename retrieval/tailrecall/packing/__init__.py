"""From ranked events to one block of labelled excerpts within a token budget."""
