"""Presets and uploaded assets, in SQLite or PostgreSQL."""

from frusta.store.database import DatabaseSetupError, StoreUnavailableError
from frusta.store.presets import (
    NoSuchPresetError,
    NotOwnerError,
    Preset,
    PresetSummary,
    Store,
    UnknownKeyError,
)

__all__ = [
    "DatabaseSetupError",
    "NoSuchPresetError",
    "NotOwnerError",
    "Preset",
    "PresetSummary",
    "Store",
    "StoreUnavailableError",
    "UnknownKeyError",
]
