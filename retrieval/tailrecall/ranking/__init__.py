"""From a query to ranked events: candidates by words and meaning, then signals from context."""
