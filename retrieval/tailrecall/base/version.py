"""The package's version. A client with a higher version replaces a running service."""

VERSION = "0.3.0"
