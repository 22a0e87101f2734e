"""The command line. These modules import nothing heavy until a command runs."""
