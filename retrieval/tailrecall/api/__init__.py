"""The table of operations, from which the routes, the tools and the slash command are made."""
