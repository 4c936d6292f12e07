"""Requests and replies that are mostly one long array, as JSON or as numpy's own formats."""
