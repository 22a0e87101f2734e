"""The first format. New ledgers are made from `schema`, so there is nothing to do here."""

revision = "1"
down_revision = None
