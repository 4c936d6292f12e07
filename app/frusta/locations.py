"""Where the page's files are: inside an installed package, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "static").is_dir() else _PACKAGE.parents[1]
STATIC_DIR = _ROOT / "static"
TEMPLATES_DIR = _ROOT / "templates"
