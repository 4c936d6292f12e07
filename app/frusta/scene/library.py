"""Finds the meshes and camera sets that a document names, and keeps recent ones in memory."""

from collections import OrderedDict
from collections.abc import Callable
from threading import Lock
from typing import Any, TypeVar

from frusta.errors import InputError
from frusta.scene.builtin_meshes import builtin_mesh
from frusta.scene.document import BUILT_IN_MESHES, SceneObject
from frusta.scene.mesh import Mesh

CACHE_BYTES = 512 * 2**20
T = TypeVar("T")


class Library:
    """Assets are named by their content's hash, so nothing here can go stale."""

    def __init__(self, load_asset: Callable[[str], bytes | None] = lambda _: None) -> None:
        self._load_asset = load_asset
        self._cache: OrderedDict[tuple[str, object], tuple[int, Any]] = OrderedDict()
        self._lock = Lock()

    def mesh(self, item: SceneObject) -> Mesh:
        if item.mesh in BUILT_IN_MESHES:
            return builtin_mesh(item.mesh, item.count if item.mesh == "city" else 1)
        return self.asset(item.mesh, Mesh.from_bytes)

    def asset(self, asset_id: str, parse: Callable[[bytes], T]) -> T:
        """A stored asset, as `parse` reads it."""
        key = (asset_id, parse)
        with self._lock:
            entry = self._cache.get(key)
        if entry is None:
            data = self._load_asset(asset_id)
            if data is None:
                raise MissingAssetError(asset_id)
            entry = (len(data), parse(data))
        with self._lock:
            self._cache[key] = entry
            self._cache.move_to_end(key)
            while (
                len(self._cache) > 1 and sum(size for size, _ in self._cache.values()) > CACHE_BYTES
            ):
                self._cache.popitem(last=False)
        value: T = entry[1]
        return value


class MissingAssetError(InputError):
    def __init__(self, asset_id: str) -> None:
        super().__init__(
            f"the opened file {asset_id[:12]} is not on this server: uploads that no preset uses "
            "expire, so open it again",
            "document",
        )
