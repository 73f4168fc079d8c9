"""Recognises a study's outputs in a folder that has no list of them, as toptag 0.3 left none."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from toptag.report.table_files import write_table
from toptag.studies.results import RESULTS_FILE, StudyResults
from toptag.studies.tables import every_table

# The page was written just before results.json, but a copy of the folder may swap their order.
COPYING_SECONDS = 1


def recognise_outputs(folder: Path, scratch: Path) -> Iterator[Path]:
    """Those that show no sign of an edit. What is in doubt counts as the user's."""
    try:
        results = StudyResults.model_validate_json((folder / RESULTS_FILE).read_bytes())
    except (OSError, ValueError):
        return
    yield folder / RESULTS_FILE
    yield from _tables(results, folder / "tables", scratch)
    for bin_name, part in results.bins.items():
        for name, tagger in part.taggers.items():
            link = folder / "taggers" / bin_name / name
            if link.is_symlink() and (tagger.imported or link.readlink().parent.name == "steps"):
                yield link
    if (page := folder / "report.html").is_file():
        if page.stat().st_mtime <= (folder / RESULTS_FILE).stat().st_mtime + COPYING_SECONDS:
            yield page
        for address in re.findall(rb'<a href="(plots/[^"/]+)">PDF</a>', page.read_bytes()):
            if _is_as_drawn(plot := folder / unquote(address)):
                yield plot


def _tables(results: StudyResults, folder: Path, scratch: Path) -> Iterator[Path]:
    with TemporaryDirectory(dir=scratch) as remade:
        for name, table in every_table(results).items():
            write_table(table, Path(remade, name))
        for ours in Path(remade).iterdir():
            if (path := folder / ours.name).is_file() and path.read_bytes() == ours.read_bytes():
                yield path


def _is_as_drawn(plot: Path) -> bool:
    """Our PDFs have no date. An editor writes the file anew, or appends a second ending."""
    content = plot.read_bytes() if plot.is_file() else b""
    return (
        b"/Producer (Matplotlib" in content
        and b"/CreationDate" not in content
        and content.find(b"%%EOF") == len(content.rstrip()) - len(b"%%EOF")
    )
