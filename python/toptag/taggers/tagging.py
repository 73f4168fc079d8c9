"""`tag`: a friend tree with the scores of each event's fat jets."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path

from toptag._base import DEFAULT_MIN_PT, DEFAULT_RADIUS, Error, TaggerFolder, default_tagger
from toptag.arguments import PathLike, Paths, as_list, require_btag_bit, root_threads
from toptag.extensions import needs_root
from toptag.progress import progress_bar


@dataclass(frozen=True)
class TagSummary:
    outputs: list[Path]
    """The friend file of each input."""
    events: int
    withheld_events: int
    jets: int
    scored: int
    out_of_range: int
    without_view: int
    passed: list[int]
    """The number of jets that pass each of `working_points`."""
    working_points: list[str]
    cleaned_events: int
    """Those from which pile-up was removed."""
    uncleaned_events: int
    """Those in which it was left."""
    leptons_and_photons: int
    """Fat jets that are not listed, since they are one isolated lepton or photon."""
    btags: list[tuple[str, int]]
    """For each input, the branch and bit of its b-tag."""
    read_tracks: list[bool]
    read_btags: list[bool]
    """For each input, whether the tagger read its impact parameters, and its b-tags."""
    held_out_weights: list[float]
    """For each input, the weight of its scored events: 1, or about 5 for a test split."""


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
    pile_up: str | None = None,
    track_resolution: str | None = None,
    truth: bool = True,
    threads: int | None = None,
) -> TagSummary:
    """Write the friend tree "toptag" of each Delphes file into the folder `output`.

    For a single file, `output` is the friend file itself, unless it ends in "/". Without `tagger`,
    the default one for `radius` is used. Several taggers may cover disjoint pT ranges. Jets above
    `min_pt` are listed, and scored if a range covers them or if `extrapolate`. Files that a tagger
    was trained on are refused; with `held_out`, their test split is scored and weighted up.
    `btag_branch`, `btag_bit`, `pile_up` and `track_resolution` replace the tagger's own settings.
    Without `truth`, the generator's record is not read, which is faster.
    """
    with needs_root("Reading Delphes files"):
        from toptag import _core

    require_btag_bit(btag_bit)
    if tagger is None:
        tagger = default_tagger(DEFAULT_RADIUS if radius is None else radius)
    elif radius is not None:
        raise Error("--radius chooses a default tagger; any other has its own. Give only one.")
    # A loaded Tagger brings its folder along. Importing that class would slow the command's start.
    folders = [getattr(each, "folder", None) or TaggerFolder(each) for each in as_list(tagger)]
    with progress_bar("Tagging") as bar:
        summary = _core.tag(
            as_list(events),
            os.fspath(output),
            list(map(_core.load_scorer, folders)),
            min_pt,
            extrapolate,
            held_out,
            btag_branch,
            btag_bit,
            pile_up,
            track_resolution,
            truth,
            root_threads(threads),
            bar.update,
        )
    result = TagSummary(**summary)
    if len(set(zip(result.read_tracks, result.read_btags, strict=True))) > 1:
        warnings.warn(
            "The files differ in whether they have impact parameters or b-tags, so their mistag "
            "rates differ too. To treat them alike, give --track-resolution none or --btag-branch "
            "none.",
            stacklevel=2,
        )
    is_known = all(folder.rho_for(result.events) for folder in folders)
    if result.uncleaned_events > result.events / 2 and not is_known:
        warnings.warn(
            f"{result.uncleaned_events:,} of the events have pile-up, which was left in, as the "
            "tagger takes jets as they are. If it learnt from events without, it loses most tops "
            "so: tag again with --pile-up auto.",
            stacklevel=2,
        )
    return result
