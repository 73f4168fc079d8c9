"""`study`: runs a card's unfinished steps, and writes the results."""

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from toptag.arguments import PathLike
from toptag.progress import progress_bar
from toptag.studies.card import read_card
from toptag.studies.cluster import Workers
from toptag.studies.costs import Estimate
from toptag.studies.measuring import measure_bin, measure_truth
from toptag.studies.page import write_report
from toptag.studies.plan import Plan
from toptag.studies.results import StudyResults
from toptag.studies.steps import Step, check_study_folder, claim_study_folder

RESULTS_FILE = "results.json"


def plan_study(card: PathLike, *, output: PathLike) -> list[Estimate]:
    """What `study` would still have to do, with its time and disk. Nothing is written."""
    return _plan(card, output).estimates()


def study(card: PathLike, *, output: PathLike) -> StudyResults:
    """Run the study `card` in the folder `output`, reusing every step that is already there.

    Dask starts local workers by importing the main module, so a script must call this under
    `if __name__ == "__main__":`.
    """
    plan, folder = _plan(card, output), Path(output)
    with claim_study_folder(folder):
        _make_taggers(plan)
        measured = {part.settings.name: measure_bin(plan, part) for part in plan.bins}
        results = StudyResults(
            title=plan.card.title,
            bins={name: part.result for name, part in measured.items()},
            truth_scan=[measure_truth(plan, pt) for pt in plan.scans],
        )
        draft = folder / ".draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        write_report(results, measured, draft)
        _link_taggers(plan, draft / "taggers")
        (draft / RESULTS_FILE).write_text(
            results.model_dump_json(indent=2) + "\n", encoding="utf-8"
        )
        _publish(draft, folder)
    return results


def _plan(card: PathLike, output: PathLike) -> Plan:
    plan = Plan(read_card(Path(card)), Path(output))
    check_study_folder(Path(output))
    return plan


def _make_taggers(plan: Plan) -> None:
    trained = [tagger for part in plan.bins for tagger in part.trained.values()]
    _run_here([step for part in plan.bins for step in part.imports])
    with Workers(plan.card.cluster, plan.steps_folder.parent) as workers:
        _run_on(
            workers, "Making jets", lambda: [step for s in plan.sources() for step in s.steps()]
        )
        # Networks train here, where the GPU is.
        _run_here([tagger.step() for tagger in trained if tagger.is_network])
        bdts = [tagger.step() for tagger in trained if not tagger.is_network]
        _run_on(workers, "Training BDTs", lambda: bdts)


def _run_here(steps: Sequence[Step]) -> None:
    for step in steps:
        if not step.is_done:
            step.run()


def _run_on(workers: Workers, description: str, needed: Callable[[], Sequence[Step]]) -> None:
    """`needed` is asked again after each step, since a sample's length shows only as it grows."""
    with progress_bar(description) as bar:
        while True:
            steps = needed()
            left = [step for step in steps if not step.is_done]
            bar.update(len(steps) - len(left), len(steps))
            workers.start(left)
            if workers.busy:
                workers.wait_for_any()
            elif not left and len(needed()) == len(steps):
                return


def _link_taggers(plan: Plan, links: Path) -> None:
    """The links are relative, so that the study can be moved."""
    for part in plan.bins:
        (links / part.settings.name).mkdir(parents=True)
        for name, path in part.taggers.items():
            ours = path.parent == plan.steps_folder
            target = Path(os.pardir, os.pardir, path.parent.name, path.name) if ours else path
            (links / part.settings.name / name).symlink_to(target)


def _publish(draft: Path, folder: Path) -> None:
    """results.json goes first and comes last, so where it is, all beside it is of the same run."""
    (folder / RESULTS_FILE).unlink(missing_ok=True)
    for path in sorted(draft.iterdir(), key=lambda path: path.name == RESULTS_FILE):
        if (folder / path.name).is_dir():
            shutil.rmtree(folder / path.name)
        path.replace(folder / path.name)
    draft.rmdir()
