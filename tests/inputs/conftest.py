import itertools

import pytest

import toptag
from tests.reference.skims import read_columns
from tests.support import WINDOW


@pytest.fixture
def extract(tmp_path):
    numbers = itertools.count()

    def run(events, **options):
        output = tmp_path / f"jets{next(numbers)}.root"
        return toptag.extract(events, label="top", pt=WINDOW, output=output, **options)

    return run


@pytest.fixture(scope="session")
def columns(fresh_events):
    """The first 30 of the fresh top events."""
    return read_columns(fresh_events["top"], entry_stop=30)
