from contextlib import closing

import pytest

from frusta.store import Store
from tests.postgres import database_url, postgres  # noqa: F401


@pytest.fixture
def store(database_url):  # noqa: F811
    with closing(Store(database_url)) as store:
        yield store


@pytest.fixture
def other_store(tmp_path):
    with closing(Store(f"sqlite:///{tmp_path / 'other.db'}")) as store:
        yield store
