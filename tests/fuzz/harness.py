"""A seeded mutation fuzzer. A result or an InputError passes; anything else fails."""

import random
import re
import resource
import signal
import time
import warnings
from contextlib import contextmanager
from typing import NamedTuple

import psutil

from frusta.errors import InputError

NUMBER = re.compile(rb"-?\d+\.?\d*(?:[eE][-+]?\d+)?")
VALUE = re.compile(rb'"[^"]*"|\[[^][]*\]|\{[^{}]*\}|[A-Za-z_]+')
NUMBERS = b"0 -0 1 -1 2 3 0.5 255 65536 4294967295 99999999999999999999 1e-320 1e-45 1e-9 1e9 1e39"
NUMBERS = [*NUMBERS.split(), b"1e308", b"-1e308", b"1e999", b"nan", b"NaN", b"inf", b"9" * 5000]
SOUND_NUMBERS = b"0 0 0 1 1 2 3 4 6 -1 0.5 1e-300 1e-29 1e-7 1e7 9e29 -9e29 1e300".split()
VALUES = [b"null", b"true", b'""', b'"x"', b"[]", b"{}", b"[[]]", b"[0]", b"0", b'"\\ud800"', b""]
WORDS = [
    *(bytes([fill]) * size for fill in (0, 255) for size in (1, 4, 8)),
    *(b"\xff\xff\xff\x7f", b"\0\0\xc0\x7f", b"\0\0\x80\x7f", b"\0\0\0\x01", b"\x01\0\0\0"),
]
MARKS = [bytes([mark]) for mark in b"\0\n\r\t ,;:-+.eE#\"'\\/[]{}()<>&*!%\xff"]
MARKS += ["\ufeff".encode(), "é−²".encode(), b"[" * 2000]


class Tally(NamedTuple):
    accepted: int
    refused: int
    slowest_s: float


class TooSlowError(BaseException):
    """Not an Exception, so that the target cannot take it for bad input."""


def mutate(rng, data, seeds):
    for _ in range(rng.choice((1, 1, 1, 2, 2, 4))):
        start = rng.randint(0, len(data))
        stop = min(len(data), start + rng.choice((1, 1, 2, 8, 64)))
        kind = rng.randrange(12)
        if kind < 5:
            pattern, choices = (NUMBER, NUMBERS) if kind < 3 else (VALUE, VALUES)
            if not (found := pattern.search(data, start) or pattern.search(data)):
                continue
            (start, stop), new = found.span(), rng.choice(choices)
        elif kind < 8:
            new = rng.choice(WORDS) if kind < 7 else rng.randbytes(1)
            stop = start + len(new)
        elif kind == 8:
            new, stop = rng.choice(MARKS), rng.choice((start, stop))
        elif kind == 9:
            new, stop = b"", rng.choice((stop, stop, len(data)))
        elif kind == 10:
            new = data[start:stop] * rng.choice((2, 3, 100))
        else:
            other = rng.choice(seeds)
            new = other[rng.randint(0, len(other)) :][: rng.choice((4, 32, 256))]
        data = data[:start] + new + data[stop:]
    return data


def mutate_numbers(rng, data, seeds):
    """Keeps the syntax sound, so that inputs get past the parser."""
    for _ in range(rng.choice((1, 2, 3))):
        if not (spans := [found.span() for found in NUMBER.finditer(data)]):
            return mutate(rng, data, seeds)
        start, stop = rng.choice(spans)
        data = data[:start] + rng.choice(SOUND_NUMBERS) + data[stop:]
    return data


@contextmanager
def _caps(memory_bytes):
    def too_slow(*_):
        raise TooSlowError

    limits = resource.getrlimit(resource.RLIMIT_AS)
    handler = signal.signal(signal.SIGPROF, too_slow)
    in_use = psutil.Process().memory_info().vms
    resource.setrlimit(resource.RLIMIT_AS, (in_use + memory_bytes, limits[1]))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
        resource.setrlimit(resource.RLIMIT_AS, limits)


def fuzz(target, seeds, count, seed=0, *, seconds=5.0, memory_bytes=2**30, mutate=mutate):
    """Call `target(bytes)` on each seed, then on mutations of them: `count` inputs in all.

    Each input may take `seconds` of processor time and `memory_bytes` of new memory.
    """
    rng, refused, slowest_s = random.Random(seed), 0, 0.0
    with _caps(memory_bytes):
        for index in range(count):
            data = seeds[index] if index < len(seeds) else mutate(rng, rng.choice(seeds), seeds)
            started = time.process_time()
            signal.setitimer(signal.ITIMER_PROF, seconds)
            try:
                target(data)
            except InputError:
                refused += 1
            except (Exception, TooSlowError) as error:
                message = f"input {index} of seed {seed} gave {error!r:.300}:\n{data!r:.20000}"
                raise AssertionError(message) from error
            slowest_s = max(slowest_s, time.process_time() - started)
    return Tally(count - refused, refused, slowest_s)
