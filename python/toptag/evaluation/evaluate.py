"""`evaluate`: figures of merit, and the report folder."""

from collections.abc import Mapping

from toptag._base import PendingOutput
from toptag.arguments import PathLike, Paths, Window, as_list, thread_count
from toptag.evaluation.comparison import Comparison
from toptag.evaluation.curves import write_curves
from toptag.evaluation.held_out import Question
from toptag.evaluation.maps import write_csv
from toptag.evaluation.results import Results
from toptag.formats.classes import SIGNAL
from toptag.jets.pool import JetSources
from toptag.taggers.tagger import load


def evaluate(
    taggers: Paths,
    jets: JetSources,
    *,
    signal: str = SIGNAL,
    pt: Window | None = None,
    match_pt: bool = True,
    variations: Mapping[str, JetSources] | None = None,
    output: PathLike | None = None,
    threads: int | None = None,
) -> Results:
    """Compare taggers on the same jets. With `output`, write the report folder.

    `signal` is a label such as "top" or "w", and QCD jets are the background, if there are any.
    With `match_pt`, they are weighted to the signal's pT spectrum. `pt` narrows the window.
    Of a jet file that any of the taggers was trained or calibrated on, only the test split counts.
    Each of `variations` names signal jets, QCD jets or both from another generator, whose figures
    are given as ratios to those of `jets`.
    """
    thread_count(threads)
    question = Question(signal, pt, match_pt)
    loaded = [load(tagger) for tagger in as_list(taggers)]
    if output is None:
        return Comparison.of(loaded, jets, variations or {}, question, threads).results

    from toptag.evaluation.report import write_report

    with PendingOutput(output) as folder:
        comparison = Comparison.of(loaded, jets, variations or {}, question, threads)
        folder.mkdir()
        text = comparison.results.model_dump_json(indent=2)
        (folder / "results.json").write_text(text + "\n", encoding="utf-8")
        write_csv(comparison.maps, folder / "maps")
        write_curves(comparison.curves, folder / "roc.csv")
        write_report(comparison, folder)
    return comparison.results
