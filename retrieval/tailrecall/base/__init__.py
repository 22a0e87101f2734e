"""Settings, results, locations and the service's client."""
