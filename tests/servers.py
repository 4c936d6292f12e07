"""The real `frusta` command, as a process."""

import os
import subprocess
import sys
from contextlib import contextmanager

import httpx2

COMMAND = [sys.executable, "-m", "frusta"]


def _environment(changes):
    return {k: v for k, v in os.environ.items() if not k.startswith("FRUSTA_")} | changes


def run(*arguments, stdin=None, **env):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=_environment(env),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=60,
    )


@contextmanager
def serving(*arguments, browser=False, port=0, command=COMMAND, **env):
    """Yields a client, with the `process` and the `announced` URL set on it."""
    options = ["--port", str(port), *([] if browser else ["--no-browser"])]
    command = [*command, *map(str, arguments), *options]
    with subprocess.Popen(command, env=_environment(env), stdout=subprocess.PIPE) as process:
        try:
            line = process.stdout.readline().decode()
            assert line.startswith("Frusta is at http://127.0.0.1:")
            url = line.split()[-1]
            with httpx2.Client(base_url=url.partition("#")[0], timeout=30, trust_env=False) as http:
                http.process, http.announced = process, url
                yield http
        finally:
            process.terminate()
