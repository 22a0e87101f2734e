"""Views of the ledger. Each can be deleted and rebuilt."""
