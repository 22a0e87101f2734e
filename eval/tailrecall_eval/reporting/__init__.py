"""Show a result as terminal tables or as one HTML page, and compare it with a stored one."""
