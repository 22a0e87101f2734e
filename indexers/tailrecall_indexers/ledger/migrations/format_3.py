"""Record whether each token is an agent's. Existing tokens keep a person's authority."""

import sqlalchemy as sql
from alembic import op


def upgrade() -> None:
    op.add_column("tokens", sql.Column("agent", sql.Boolean))
