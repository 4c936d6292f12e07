"""Decoding, diagnosing, converting and exporting cameras."""
