"""`extract`: from Delphes files, or those of a public set, to a jet file."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from toptag._base import DEFAULT_RADIUS, Error, JetDefinition, require_file_name
from toptag.arguments import PathLike, Paths, Window, checked_window, require_btag_bit, root_threads
from toptag.event_files import event_files
from toptag.extensions import needs_root
from toptag.formats.jet_record import JetRecord
from toptag.jets.readers.recognition import is_jet_table
from toptag.progress import progress_bar

if TYPE_CHECKING:
    from toptag.jets.table import Jets

ANY_BTAG_BIT = -1
VIEWS = {None: [], "eflow": ["eflow"], "tower": ["tower"], "both": ["eflow", "tower"]}


def jet_definition(
    pt: Window, constituents: str | None, btag_bit: int | None, **settings: object
) -> JetDefinition:
    """From the options of `extract`."""
    if constituents not in VIEWS:
        raise Error(f"Unknown constituents {constituents!r}. Choose eflow, tower or both.")
    require_btag_bit(btag_bit)
    return JetDefinition(
        pt=checked_window(pt),
        views=VIEWS[constituents],
        btag_bit=ANY_BTAG_BIT if btag_bit is None else btag_bit,
        **settings,
    )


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
    names = event_files(events)
    are_tables = any(map(is_jet_table, names))
    with progress_bar("Extracting jets") as bar:
        if are_tables:
            from toptag.jets.conversion import convert

            text = convert(names, output, label, definition, xsec, root_threads(threads) or 1, bar)
        else:
            text = _core.extract(
                names, output, label, definition, xsec, root_threads(threads), bar.update
            )
    record = JetRecord.parse(text, Path(output))
    if repeated := record.cut_flow.duplicate_events:
        warnings.warn(
            f"{output}: {repeated:,} events repeat earlier ones, and are stored again. "
            "Check for copies of a file, and for jobs that shared a seed.",
            stacklevel=3,
        )
    _check_simulated_window(record, output)
    # A public set's file may well be of another class.
    if empty := [each.path for each in record.inputs if not (each.events or are_tables)]:
        warnings.warn(
            f"{output}: {len(empty)} of the inputs have no events, such as {empty[0]}. "
            "Unless they are skims, check the jobs that made them.",
            stacklevel=3,
        )
    return record


def _check_simulated_window(record: JetRecord, output: PathLike) -> None:
    """With a cross section, the weights claim a yield, which holds only from the window's start."""
    made = [(each.generation or {}).get("prescale") for each in record.inputs]
    start = max((each["pt"][0] for each in made if each), default=0)
    if record.xsec is not None and record.definition.pt[0] < start:
        warnings.warn(
            f"{output}: the events were simulated for jets from {start:g} GeV, and the yield below "
            "that is too low. Extract from there, or simulate a lower window.",
            stacklevel=4,
        )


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
    btag_branch: str = "auto",
    btag_bit: int | None = None,
    pile_up: str = "auto",
    track_resolution: str = "file",
    threads: int | None = None,
) -> "Jets":
    """Write the fat jets with `pt[0] <= pT < pt[1]` of Delphes files or glob patterns to `output`.

    `label` is the sample's class: "top", "qcd", "w", "z", "h" or "leptonic_top".
    `constituents` is "eflow", "tower" or "both"; by default, all that
    the files have. With `xsec` (pb), the weights of all input events add up to it, so that slices
    of a background can be combined. The b-tag's branch and bit are found from the file, unless
    they are given; `btag_branch="none"` leaves every jet without one. `pile_up` is "auto",
    "subtract", "puppi" or "keep". `track_resolution`, "cms" or "atlas", smears the impact
    parameters of cards that leave them perfect, which are otherwise not stored.
    Without `threads`, ROOT's implicit multithreading is used as the process has set it.

    The files can also be those of JetClass or of the top-tagging reference set. `label` then
    selects the jets of one class.
    """
    from toptag.jets.table import Jets

    definition = jet_definition(
        pt,
        constituents,
        btag_bit,
        radius=radius,
        leading=bool(leading),
        btag_branch=btag_branch,
        pile_up=pile_up,
        track_resolution=track_resolution,
    )
    write_jet_file(events, output, label, definition, xsec, threads)
    return Jets(output)
