"""For histories of agents' work: match on the turn, and quote the sentences that it came to."""
