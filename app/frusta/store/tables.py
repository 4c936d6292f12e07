"""The schema as the last migration leaves it. Times are microseconds since 1970, in UTC."""

import time

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()

owners = Table("owners", metadata, Column("key_hash", Text, primary_key=True))

# Repeats the latest revision's number, name and time, so that a listing reads no documents.
presets = Table(
    "presets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, ForeignKey("owners.key_hash"), nullable=False),
    Column("revision", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("folded_name", Text, nullable=False),
    Column("updated_us", BigInteger, nullable=False),
    Index("presets_by_owner", "owner", "updated_us", "id"),
)

revisions = Table(
    "revisions",
    metadata,
    Column("preset_id", Text, ForeignKey("presets.id", ondelete="CASCADE"), primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("document", Text, nullable=False),
    Column("saved_us", BigInteger, nullable=False),
)

assets = Table(
    "assets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("size", BigInteger, nullable=False),
    Column("complete", Boolean, nullable=False),
    Column("used_us", BigInteger, nullable=False),
    Index("assets_by_use", "used_us"),
)

asset_chunks = Table(
    "asset_chunks",
    metadata,
    Column("asset_id", Text, ForeignKey("assets.id", ondelete="CASCADE"), primary_key=True),
    Column("start", BigInteger, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# The assets that any revision of a preset needs.
preset_assets = Table(
    "preset_assets",
    metadata,
    Column("preset_id", Text, ForeignKey("presets.id", ondelete="CASCADE"), primary_key=True),
    Column("asset_id", Text, ForeignKey("assets.id"), primary_key=True),
    Index("preset_assets_by_asset", "asset_id"),
)


def now_us() -> int:
    return time.time_ns() // 1000
