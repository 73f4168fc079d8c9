"""`extract`: from Delphes files to a jet file."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from toptag._base import DEFAULT_RADIUS, Error, JetDefinition, require_file_name
from toptag.arguments import PathLike, Paths, Window, checked_window, expand_paths, root_threads
from toptag.extensions import needs_root
from toptag.formats.jet_record import JetRecord
from toptag.progress import progress_bar

if TYPE_CHECKING:
    from toptag.jets.table import Jets

VIEWS = {None: [], "eflow": ["eflow"], "tower": ["tower"], "both": ["eflow", "tower"]}


def write_jet_file(
    events: Paths,
    output: PathLike,
    label: str,
    definition: JetDefinition,
    xsec: float | None,
    threads: int | None,
) -> JetRecord:
    """`extract` without opening the result, which spares the command line uproot's start-up."""
    with needs_root("Reading Delphes files"):
        from toptag import _core

    require_file_name(output)
    with progress_bar("Extracting jets") as bar:
        text = _core.extract(
            expand_paths(events), output, label, definition, xsec, root_threads(threads), bar.update
        )
    record = JetRecord.parse(text, Path(output))
    if repeated := record.cut_flow.duplicate_events:
        warnings.warn(
            f"{output}: {repeated:,} events repeat earlier ones, and are stored again. "
            "Check for copies of a file, and for jobs that shared a seed.",
            stacklevel=3,
        )
    if empty := [each.path for each in record.inputs if not each.events]:
        warnings.warn(
            f"{output}: {len(empty)} of the inputs have no events, such as {empty[0]}. "
            "Unless they are skims, check the jobs that made them.",
            stacklevel=3,
        )
    return record


def extract(
    events: Paths,
    *,
    label: str,
    pt: Window,
    output: PathLike,
    radius: float = DEFAULT_RADIUS,
    leading: bool = False,
    constituents: str | None = None,
    xsec: float | None = None,
    btag_branch: str = "Jet",
    btag_bit: int = 0,
    threads: int | None = None,
) -> "Jets":
    """Write the fat jets with `pt[0] <= pT < pt[1]` of Delphes files or glob patterns to `output`.

    `label` is "top" or "qcd". `constituents` is "eflow", "tower" or "both"; by default, all that
    the files have. With `xsec` (pb), the weights of all input events add up to it, so that slices
    of a background can be combined. `btag_branch="none"` leaves every jet without a b-tag.
    Without `threads`, ROOT's implicit multithreading is used as the process has set it.
    """
    from toptag.jets.table import Jets

    if constituents not in VIEWS:
        raise Error(f"Unknown constituents {constituents!r}. Choose eflow, tower or both.")
    definition = JetDefinition(
        pt=checked_window(pt),
        radius=radius,
        leading=bool(leading),
        views=VIEWS[constituents],
        btag_branch=btag_branch,
        btag_bit=btag_bit,
    )
    write_jet_file(events, output, label, definition, xsec, threads)
    return Jets(output)
