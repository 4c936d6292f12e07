"""JSON for people to read."""

import re
from typing import Any

import orjson

# Strings hold no raw line ends, so this matches only real lists of numbers.
_NUMBERS = re.compile(r"\[\n[-+\d.e,\s]+\]")


def json_text(content: Any) -> str:
    """Indented, with each list of numbers on one line."""
    text = orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()
    return _NUMBERS.sub(lambda found: f"[{' '.join(found[0][1:-1].split())}]", text)
