"""One module for each format, whose `upgrade` makes it from the format before."""
