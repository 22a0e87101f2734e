"""A live session: recording its events, and recalling unasked."""
