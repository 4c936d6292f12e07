"""Route dependencies that keep one client, or a stalled database, from taking the whole server."""

import asyncio
import ipaddress
import math
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from fastapi import Depends, HTTPException, Request

from frusta.store import StoreUnavailableError
from frusta.web.state import SettingsDep

PREVIEWS_PER_MINUTE = 1200
# Well under the 40 threads that all routes share, so that camera math always finds one.
_STORE_THREADS, _PREVIEW_THREADS = 12, 4
_QUEUE_S = 15


class Throttles:
    """One process's counts. Workers share nothing but the database."""

    def __init__(self) -> None:
        self.store_turns = asyncio.Semaphore(_STORE_THREADS)
        self.preview_turns = asyncio.Semaphore(_PREVIEW_THREADS)

    @cached_property
    def _limiter(self) -> Any:
        from limits import storage, strategies

        return strategies.FixedWindowRateLimiter(storage.MemoryStorage())

    def count(self, request: Request, what: str, per_minute: int) -> None:
        from limits import RateLimitItemPerMinute

        key = (RateLimitItemPerMinute(per_minute), what, _client_of(request))
        if not self._limiter.hit(*key):
            wait_s = max(
                1, math.ceil(self._limiter.get_window_stats(*key).reset_time - time.time())
            )
            message = f"one client may make {per_minute:,} {what} a minute; try again in {wait_s} s"
            raise HTTPException(429, message, {"Retry-After": str(wait_s)})


def _client_of(request: Request) -> str:
    host = request.client.host if request.client else ""
    with suppress(ValueError):
        address = ipaddress.IPv6Address(host)
        # One IPv6 subscriber has a whole /64.
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return host


async def _count_save(request: Request, settings: SettingsDep) -> None:
    request.app.state.throttles.count(request, "saves", settings.saves_per_minute)


async def _store_turn(request: Request) -> AsyncIterator[None]:
    turns = request.app.state.throttles.store_turns
    try:
        async with asyncio.timeout(_QUEUE_S):
            await turns.acquire()
    except TimeoutError:
        raise StoreUnavailableError("the database is unavailable: it is not answering") from None
    try:
        yield
    finally:
        turns.release()


async def _preview_turn(request: Request) -> AsyncIterator[None]:
    request.app.state.throttles.count(request, "previews", PREVIEWS_PER_MINUTE)
    async with request.app.state.throttles.preview_turns:
        yield


# For a route's `dependencies`. A turn ends with the function, however slowly the reply is read.
COUNT_SAVE = Depends(_count_save)
STORE_TURN = Depends(_store_turn, scope="function")
PREVIEW_TURN = Depends(_preview_turn, scope="function")
