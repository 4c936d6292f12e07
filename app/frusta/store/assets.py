"""Opened geometry and camera sets, each stored once under the hash of its bytes."""

import hashlib
import io
import re
from collections.abc import Iterable
from contextlib import suppress

import sqlalchemy as sa

from frusta.scene.library import MissingAssetError
from frusta.store.database import Database, StoreUnavailableError
from frusta.store.tables import asset_chunks, assets, now_us, preset_assets

# One transaction each, so that a large upload never holds up a save for long.
CHUNK_BYTES = 4 * 2**20
UNUSED_ASSET_DAYS = 30
_DAY_US = 86_400 * 10**6


class AssetStore(Database):
    def put_asset(self, data: bytes) -> str:
        """Store these bytes unless they are stored already, and return their SHA-256."""
        asset_id = hashlib.sha256(data).hexdigest()
        claim = (
            self.insert(assets)
            .values(id=asset_id, size=len(data), complete=False, used_us=now_us())
            .on_conflict_do_update(index_elements=["id"], set_={"used_us": now_us()})
        )
        with self.write() as connection:
            if connection.scalar(claim.returning(assets.c.complete)):
                return asset_id
        self.expire_assets()
        add_chunk = self.insert(asset_chunks).on_conflict_do_nothing()
        for start in range(0, len(data), CHUNK_BYTES):
            chunk = data[start : start + CHUNK_BYTES]
            with self.write() as connection:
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
        if counts_as_use and asset.used_us < now_us() - _DAY_US:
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
        needed = sa.exists().where(preset_assets.c.asset_id == assets.c.id)
        stale = assets.c.used_us < now_us() - UNUSED_ASSET_DAYS * _DAY_US
        with self.write() as connection:
            connection.execute(assets.delete().where(stale, ~needed))

    def keep_assets(self, connection: sa.Connection, preset_id: str, ids: Iterable[str]) -> None:
        """Tie assets to a preset, in the transaction that saves it."""
        # Touching locks the row against expiry; one order for all writers rules out a deadlock.
        for asset_id in sorted(ids):
            if not connection.execute(_touch(asset_id).where(assets.c.complete)).rowcount:
                raise MissingAssetError(asset_id)
            tie = self.insert(preset_assets).values(preset_id=preset_id, asset_id=asset_id)
            connection.execute(tie.on_conflict_do_nothing())


def _touch(asset_id: str) -> sa.Update:
    return assets.update().where(assets.c.id == asset_id).values(used_us=now_us())
