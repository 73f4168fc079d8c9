"""The manual's example of `tag` on a Dask cluster."""

import re
import shutil
import subprocess
import sys

import awkward as ak

import toptag
from tests.support import ROOT, friend


def test_many_files_on_a_cluster(fresh_events, tmp_path):
    page = (ROOT / "docs" / "clusters.md").read_text().partition("## Tagging many files")[2]
    (tmp_path / "example.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    (tmp_path / "events").mkdir()
    for number in range(6):
        shutil.copy(
            fresh_events[("top", "qcd")[number % 2]], tmp_path / "events" / f"{number}.root"
        )
    printed = subprocess.check_output([sys.executable, "example.py"], cwd=tmp_path, text=True)
    serial = toptag.tag(tmp_path / "events" / "*.root", output=tmp_path / "serial")
    assert printed.split()[0] == str(serial.passed[1])
    for path in serial.outputs:
        found = friend(tmp_path / "scores" / path.name)
        assert ak.array_equal(found, friend(path), equal_nan=True)
