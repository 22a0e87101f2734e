"""The HTTP service, and its client. There is one service for each store."""
