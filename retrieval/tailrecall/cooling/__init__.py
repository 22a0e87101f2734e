"""Replace finished operations with receipts, and bring them back exactly."""
