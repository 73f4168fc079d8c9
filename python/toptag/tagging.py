"""`tag`: a friend tree with the scores of each event's fat jets."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from toptag._kernels import DEFAULT_MIN_PT
from toptag.arguments import PathLike, Paths, as_list, expand_paths, root_threads
from toptag.arrays import Column, Scores
from toptag.extensions import needs_root
from toptag.jets.views import views_from_columns
from toptag.progress import progress_bar
from toptag.taggers.tagger import Tagger, load

if TYPE_CHECKING:
    from toptag._core import TagSummary


def _network_of(tagger: Tagger) -> Callable[[Mapping[str, Column]], Scores] | None:
    if tagger.variant.network is None:
        return None
    scorer, view = tagger.scorer, tagger.variant.network.view
    return lambda columns: scorer.probabilities(views_from_columns(columns, view, tagger.radius), 1)


def tag(
    events: Paths,
    tagger: Paths,
    *,
    output: PathLike,
    min_pt: float = DEFAULT_MIN_PT,
    extrapolate: bool = False,
    held_out: bool = False,
    btag_branch: str | None = None,
    btag_bit: int | None = None,
    threads: int | None = None,
) -> "TagSummary":
    """Write the friend tree "toptag" of a Delphes file to `output`; of several, into that folder.

    Several taggers may cover disjoint pT ranges. Jets above `min_pt` are listed, and scored if a
    range covers them or if `extrapolate`. Files that a tagger was trained on are refused; with
    `held_out`, their test split is scored and weighted up. `btag_branch` and `btag_bit` replace
    the tagger's own, for files from another card.
    """
    with needs_root("Reading Delphes files"):
        from toptag import _core

    taggers = [load(t) for t in as_list(tagger)]
    with progress_bar("Tagging") as bar:
        return _core.tag(
            expand_paths(events),
            Path(output),
            [(each.path, _network_of(each)) for each in taggers],
            min_pt,
            extrapolate,
            held_out,
            btag_branch,
            btag_bit,
            root_threads(threads),
            bar.update,
        )
