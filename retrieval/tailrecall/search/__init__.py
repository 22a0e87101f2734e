"""From a query to a pack: channels, signals, scores, dedup and packing. Nothing here writes."""
