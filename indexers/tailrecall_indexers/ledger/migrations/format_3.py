"""Say of each token whether it is an agent's. Those that exist keep a person's authority."""

import sqlalchemy as sql
from alembic import op


def upgrade() -> None:
    op.add_column("tokens", sql.Column("agent", sql.Boolean))
