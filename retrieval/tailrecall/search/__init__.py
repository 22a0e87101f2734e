"""From a request to a pack: sources, features, scorer, dedup and packer. Nothing here writes."""
