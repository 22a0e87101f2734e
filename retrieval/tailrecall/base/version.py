"""A service gives way to a client whose version is higher."""

VERSION = "0.3.0"
