"""Thin routes: each checks a request and calls a function from a lower layer."""
