"""`extract`: from Delphes files to a jet file."""

from pathlib import Path
from typing import TYPE_CHECKING

from toptag._kernels import DEFAULT_RADIUS
from toptag.arguments import PathLike, Paths, Window, checked_window, expand_paths, root_threads
from toptag.extensions import needs_root
from toptag.jets.record import JetRecord
from toptag.progress import progress_bar

if TYPE_CHECKING:
    from toptag.jets.table import Jets


def write_jet_file(
    events: Paths,
    output: PathLike,
    label: str,
    pt: Window,
    radius: float,
    leading: bool,
    constituents: str | None,
    xsec: float | None,
    btag_branch: str,
    btag_bit: int,
    threads: int | None,
) -> JetRecord:
    """`extract` without opening the result, which spares the command line uproot's start-up."""
    with needs_root("Reading Delphes files"):
        from toptag import _core

    with progress_bar("Extracting jets") as bar:
        record = _core.extract(
            expand_paths(events),
            Path(output),
            label,
            checked_window(pt),
            radius,
            leading,
            constituents or "",
            btag_branch,
            btag_bit,
            xsec,
            root_threads(threads),
            bar.update,
        )
    return JetRecord.parse(record, Path(output))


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

    write_jet_file(
        events,
        output,
        label,
        pt,
        radius,
        leading,
        constituents,
        xsec,
        btag_branch,
        btag_bit,
        threads,
    )
    return Jets(output)
