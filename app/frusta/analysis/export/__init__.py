"""Cameras as code for engines, and as files."""
