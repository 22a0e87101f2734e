"""What the work itself teaches: fixes, the history of files, and digests of sessions."""
