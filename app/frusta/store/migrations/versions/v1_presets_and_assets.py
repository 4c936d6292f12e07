"""Presets, their revisions and owners, and assets."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, LargeBinary, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table("owners", Column("key_hash", Text, primary_key=True))
    op.create_table(
        "presets",
        Column("id", Text, primary_key=True),
        Column("owner", Text, ForeignKey("owners.key_hash"), nullable=False),
        Column("revision", Integer, nullable=False),
        Column("name", Text, nullable=False),
        Column("folded_name", Text, nullable=False),
        Column("updated_us", BigInteger, nullable=False),
    )
    op.create_index("presets_by_owner", "presets", ["owner", "updated_us", "id"])
    op.create_table(
        "revisions",
        Column("preset_id", Text, ForeignKey("presets.id", ondelete="CASCADE"), primary_key=True),
        Column("revision", Integer, primary_key=True),
        Column("name", Text, nullable=False),
        Column("document", Text, nullable=False),
        Column("saved_us", BigInteger, nullable=False),
    )
    op.create_table(
        "assets",
        Column("id", Text, primary_key=True),
        Column("size", BigInteger, nullable=False),
        Column("complete", Boolean, nullable=False),
        Column("used_us", BigInteger, nullable=False),
    )
    op.create_index("assets_by_use", "assets", ["used_us"])
    op.create_table(
        "asset_chunks",
        Column("asset_id", Text, ForeignKey("assets.id", ondelete="CASCADE"), primary_key=True),
        Column("start", BigInteger, primary_key=True),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "preset_assets",
        Column("preset_id", Text, ForeignKey("presets.id", ondelete="CASCADE"), primary_key=True),
        Column("asset_id", Text, ForeignKey("assets.id"), primary_key=True),
    )
    op.create_index("preset_assets_by_asset", "preset_assets", ["asset_id"])
