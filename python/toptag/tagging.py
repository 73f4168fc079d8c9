"""`tag`: a friend tree with the scores of each event's fat jets."""

from pathlib import Path
from typing import TYPE_CHECKING

from toptag._kernels import DEFAULT_MIN_PT, DEFAULT_RADIUS, Error, default_tagger
from toptag.arguments import PathLike, Paths, as_list, expand_paths, root_threads
from toptag.extensions import needs_root
from toptag.progress import progress_bar

if TYPE_CHECKING:
    from toptag._core import TagSummary


def tag(
    events: Paths,
    tagger: Paths | None = None,
    *,
    output: PathLike,
    radius: float | None = None,
    min_pt: float = DEFAULT_MIN_PT,
    extrapolate: bool = False,
    held_out: bool = False,
    btag_branch: str | None = None,
    btag_bit: int | None = None,
    threads: int | None = None,
) -> "TagSummary":
    """Write the friend tree "toptag" of a Delphes file to `output`; of several, into that folder.

    Without `tagger`, the default one for `radius` (0.8 or 1.2) is used. Several taggers may cover
    disjoint pT ranges. Jets above `min_pt` are listed, and scored if a range covers them or if
    `extrapolate`. Files that a tagger was trained on are refused; with `held_out`, their test split
    is scored and weighted up. `btag_branch` and `btag_bit` replace the tagger's own, for files from
    another card.
    """
    with needs_root("Reading Delphes files"):
        from toptag import _core

    if tagger is None:
        tagger = default_tagger(DEFAULT_RADIUS if radius is None else radius)
    elif radius is not None:
        raise Error("--radius chooses a default tagger; any other has its own. Give only one.")
    with progress_bar("Tagging") as bar:
        return _core.tag(
            expand_paths(events),
            Path(output),
            [Path(folder) for folder in as_list(tagger)],
            min_pt,
            extrapolate,
            held_out,
            btag_branch,
            btag_bit,
            root_threads(threads),
            bar.update,
        )
