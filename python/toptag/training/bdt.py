"""BDT training through TMVA."""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from toptag._base import BDT_FILE, Error
from toptag.arrays import Column
from toptag.extensions import needs_root
from toptag.formats.manifest import BdtEntry
from toptag.progress import progress_bar
from toptag.training.examples import Examples

# Taggers get passed around, and the same jets should give the same file.
MACHINE_DETAILS = re.compile(rb' *<Info name="(Creator|Date|Host|Dir|TrainingTime)".*\n')


def train_bdt(columns: Mapping[str, Column], examples: Examples, folder: Path) -> BdtEntry:
    """Train on the examples' `columns`, and write TMVA's XML into `folder`."""
    with needs_root("Training a BDT"):
        from toptag import _core, _tmva

    # A constant input, such as btag without any b-tagged jet, is fatal to TMVA.
    inputs = [name for name, values in columns.items() if np.ptp(values) > 1e-30]
    values = np.column_stack([columns[name] for name in inputs]).astype(np.float32)
    # TMVA rewrites parts of the path that it is given, so it gets one that the user did not name.
    with tempfile.TemporaryDirectory() as scratch, progress_bar("Growing trees") as bar:
        xml = Path(scratch) / BDT_FILE
        importance = _tmva.train_bdt(
            inputs, values, examples.targets > 0, examples.weights, xml, bar.update
        )
        if not xml.read_bytes().rstrip().endswith(b"</MethodSetup>"):  # TMVA checks no write.
            raise Error(
                f"{Path(scratch).parent}: TMVA's file did not fit. Free some space, or set TMPDIR."
            )
        try:
            _core.Bdt(xml)
        except Error:
            raise Error(
                f"{examples.pool.name}: TMVA could not boost on these jets, as happens when one "
                "tree separates them all, or none separates any. Add more events, and check that "
                "the top and QCD files differ."
            ) from None
        (folder / BDT_FILE).write_bytes(MACHINE_DETAILS.sub(b"", xml.read_bytes()))
    ranking = sorted(zip(inputs, importance, strict=True), key=lambda pair: -pair[1])
    return BdtEntry(inputs=tuple(inputs), ranking=dict(ranking))
