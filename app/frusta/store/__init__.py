"""Presets and uploaded assets, in SQLite or PostgreSQL."""
