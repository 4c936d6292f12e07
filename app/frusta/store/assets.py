"""Opened geometry and camera sets, each stored once under the hash of its bytes."""

import hashlib
import io
import re
from collections.abc import Iterable
from contextlib import suppress

import sqlalchemy as sa

from frusta.errors import TooLargeError
from frusta.scene.library import MissingAssetError
from frusta.store.database import Database, StoreUnavailableError
from frusta.store.tables import asset_chunks, assets, now_us, preset_assets

# One transaction each, so that a large upload never holds up a save for long.
CHUNK_BYTES = 4 * 2**20
UNUSED_ASSET_DAYS = 30
# An asset this fresh is never dropped for room: it may be half written, or about to be saved.
IN_USE_MINUTES = 10
_MINUTE_US = 60 * 10**6


class AssetStore(Database):
    def __init__(self, url: str | None = None, quota_bytes: int | None = None) -> None:
        super().__init__(url)
        self.quota_bytes = quota_bytes

    def put_asset(self, data: bytes) -> str:
        """Store these bytes unless they are stored already, and return their SHA-256."""
        asset_id = hashlib.sha256(data).hexdigest()
        claim = (
            self.insert(assets)
            .values(id=asset_id, size=len(data), complete=False, used_us=now_us())
            .on_conflict_do_update(index_elements=["id"], set_={"used_us": now_us()})
        )
        with self.write() as connection:
            self.take_turn(connection)
            if connection.scalar(claim.returning(assets.c.complete)):
                return asset_id
            self._make_room(connection, len(data))
        self.expire_assets()
        add_chunk = self.insert(asset_chunks).on_conflict_do_nothing()
        for start in range(0, len(data), CHUNK_BYTES):
            chunk = data[start : start + CHUNK_BYTES]
            with self.write() as connection:
                connection.execute(_touch(asset_id))
                connection.execute(add_chunk, {"asset_id": asset_id, "start": start, "data": chunk})
        with self.write() as connection:
            connection.execute(_touch(asset_id).values(complete=True))
        return asset_id

    def get_asset(self, asset_id: str, *, counts_as_use: bool = True) -> bytes | None:
        if not re.fullmatch("[0-9a-f]{64}", asset_id):
            return None
        with self.read() as connection:
            query = assets.select().where(assets.c.id == asset_id, assets.c.complete)
            asset = connection.execute(query).first()
        if asset is None:
            return None
        if counts_as_use and asset.used_us < now_us() - IN_USE_MINUTES * _MINUTE_US:
            # A link that people still open keeps its files. A full disk must not stop the read.
            with suppress(StoreUnavailableError), self.write() as connection:
                connection.execute(_touch(asset_id))
        data = io.BytesIO()
        chunks = sa.select(asset_chunks.c.data).where(asset_chunks.c.asset_id == asset_id)
        while data.tell() < asset.size:
            with self.read() as connection:
                chunk = connection.scalar(chunks.where(asset_chunks.c.start == data.tell()))
            if chunk is None:
                return None
            data.write(chunk)
        return data.getvalue()

    def expire_assets(self) -> None:
        """Drop what no preset needs and nobody has opened lately. Each new upload calls this."""
        with self.write() as connection:
            connection.execute(assets.delete().where(_unused_for(UNUSED_ASSET_DAYS * 24 * 60)))

    def keep_assets(self, connection: sa.Connection, preset_id: str, ids: Iterable[str]) -> None:
        """Tie assets to a preset, in the transaction that saves it."""
        # Touching locks the row against expiry; one order for all writers rules out a deadlock.
        for asset_id in sorted(ids):
            if not connection.execute(_touch(asset_id).where(assets.c.complete)).rowcount:
                raise MissingAssetError(asset_id)
            tie = self.insert(preset_assets).values(preset_id=preset_id, asset_id=asset_id)
            connection.execute(tie.on_conflict_do_nothing())

    def _make_room(self, connection: sa.Connection, size: int) -> None:
        """Drop the longest unused until the quota holds. A refusal undoes the whole transaction."""
        if self.quota_bytes is None:
            return
        if size > self.quota_bytes:
            rule = f"this server keeps at most {self.quota_bytes:,} bytes of opened files"
            raise TooLargeError(f"{rule} (got {size:,})", "files")
        excess = connection.scalars(sa.select(sa.func.sum(assets.c.size))).one() - self.quota_bytes
        if excess <= 0:
            return
        unused = _unused_for(IN_USE_MINUTES)
        freed = sa.func.sum(assets.c.size).over(order_by=assets.c.used_us).label("freed")
        queue = sa.select(assets.c.used_us, freed).where(unused).subquery()
        enough = sa.select(sa.func.min(queue.c.used_us)).where(queue.c.freed >= excess)
        drop = assets.delete().where(unused, assets.c.used_us <= enough.scalar_subquery())
        if sum(connection.scalars(drop.returning(assets.c.size))) < excess:
            raise StoreUnavailableError(
                f"there is no room for this file: the {self.quota_bytes:,} bytes that this server "
                "keeps for opened files are in use; try again later, or ask its host to raise "
                "FRUSTA_UPLOAD_QUOTA"
            )


def _unused_for(minutes: int) -> sa.ColumnElement[bool]:
    needed = sa.exists().where(preset_assets.c.asset_id == assets.c.id)
    return (assets.c.used_us < now_us() - minutes * _MINUTE_US) & ~needed


def _touch(asset_id: str) -> sa.Update:
    return assets.update().where(assets.c.id == asset_id).values(used_us=now_us())
