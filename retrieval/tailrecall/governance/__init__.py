"""Forgetting, the audit trail, and moving a store's contents in and out."""
