"""`evaluate`: figures of merit, and the report folder."""

from collections.abc import Mapping

from toptag._base import PendingOutput
from toptag.arguments import PathLike, Paths, as_list, thread_count
from toptag.evaluation.comparison import Comparison
from toptag.evaluation.curves import write_curves
from toptag.evaluation.maps import write_csv
from toptag.evaluation.results import Results
from toptag.jets.pool import JetSources
from toptag.taggers.tagger import load


def evaluate(
    taggers: Paths,
    jets: JetSources,
    *,
    variations: Mapping[str, JetSources] | None = None,
    output: PathLike | None = None,
    threads: int | None = None,
) -> Results:
    """Compare taggers on the same top and QCD jets. With `output`, write the report folder.

    Of a jet file that any of the taggers was trained or calibrated on, only the test split counts.
    Each of `variations` names top jets, QCD jets or both from another generator, whose figures are
    given as ratios to those of `jets`.
    """
    thread_count(threads)
    loaded = [load(tagger) for tagger in as_list(taggers)]
    if output is None:
        return Comparison.of(loaded, jets, variations or {}, threads).results

    from toptag.evaluation.report import write_report

    with PendingOutput(output) as folder:
        comparison = Comparison.of(loaded, jets, variations or {}, threads)
        folder.mkdir()
        text = comparison.results.model_dump_json(indent=2)
        (folder / "results.json").write_text(text + "\n", encoding="utf-8")
        write_csv(comparison.maps, folder / "maps")
        write_curves(comparison.scored, folder / "roc.csv")
        write_report(comparison, folder)
    return comparison.results
