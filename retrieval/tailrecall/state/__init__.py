"""What the ledger's changes add up to: notes, what is hidden or isolated, and what is in view."""
