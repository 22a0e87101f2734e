"""The way in: log readers, redaction, the ledger, and the indexes that follow it."""
