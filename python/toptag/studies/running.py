"""`study`: runs a card's unfinished steps, and writes the results."""

import os
import shutil
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from toptag.arguments import PathLike
from toptag.progress import progress_bar
from toptag.studies.card import read_card
from toptag.studies.costs import Cost
from toptag.studies.datasets import Simulated
from toptag.studies.folder import claim_study_folder, default_hard_range
from toptag.studies.measuring import measure_bin, measure_truth
from toptag.studies.plan import StudyPlan
from toptag.studies.publishing import publish
from toptag.studies.report import write_report
from toptag.studies.results import RESULTS_FILE, StudyResults
from toptag.studies.steps import Step
from toptag.studies.workers import Workers


def plan_study(card: PathLike, *, output: PathLike) -> list[Cost]:
    """What `study` would still have to do, with its time and disk. Nothing is written."""
    return _plan(card, output).remaining_costs()


def study(card: PathLike, *, output: PathLike) -> StudyResults:
    """Run the study `card` in the folder `output`, reusing every step that is already there.

    Dask starts local workers by importing the main module, so a script must call this under
    `if __name__ == "__main__":`.
    """
    plan, folder = _plan(card, output), Path(output)
    with _unwinding_on_signals(), claim_study_folder(folder) as check_claim:
        _make_taggers(plan)
        measured = {part.settings.name: measure_bin(plan, part) for part in plan.bins}
        results = StudyResults(
            title=plan.card.title,
            bins={name: part.result for name, part in measured.items()},
            truth_scan=[measure_truth(plan, pt) for pt in plan.scans],
        )
        check_claim()
        with _draft_folder(folder) as draft:
            write_report(results, measured, draft)
            _link_taggers(plan, draft / "taggers")
            (draft / RESULTS_FILE).write_text(
                results.model_dump_json(indent=2) + "\n", encoding="utf-8"
            )
            check_claim()
            publish(draft, folder, [path for part in plan.bins for path in part.taggers.values()])
    return results


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """By default these end Python on the spot, which would leave the batch jobs in the queue."""
    with ExitStack() as handlers:
        for number in (signal.SIGTERM, signal.SIGHUP):
            is_main = threading.current_thread() is threading.main_thread()
            if is_main and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, lambda received, _: sys.exit(128 + received))
                handlers.callback(signal.signal, number, signal.SIG_DFL)
        yield


@contextmanager
def _draft_folder(folder: Path) -> Iterator[Path]:
    draft = folder / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _plan(path: PathLike, output: PathLike) -> StudyPlan:
    card, hard_range = read_card(Path(path)), default_hard_range(Path(output))
    is_open = "hard_range" not in card.simulation.model_fields_set
    if is_stored_range := is_open and hard_range != card.simulation.hard_range:
        simulation = card.simulation.model_copy(update={"hard_range": hard_range})
        card = card.model_copy(update={"simulation": simulation})
    plan = StudyPlan(card, Path(output))
    if is_stored_range and any(isinstance(each, Simulated) for each in plan.datasets()):
        warnings.warn(
            f"{output}: this study keeps the paper's hard range, with which it was begun, and so "
            'lacks the jets that radiation lifts from below it. Put hard_range = "wide" under '
            '[simulation] to simulate it anew, or "paper" to keep it.',
            stacklevel=3,
        )
    return plan


def _make_taggers(plan: StudyPlan) -> None:
    trained = [tagger for part in plan.bins for tagger in part.trained.values()]
    _run_here([step for part in plan.bins for step in part.imports])
    with Workers(plan.card.cluster, plan.steps_folder.parent) as workers:
        _run_on(
            workers, "Making jets", lambda: [step for s in plan.datasets() for step in s.steps()]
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


def _link_taggers(plan: StudyPlan, links: Path) -> None:
    """Links into the study's own folder are relative, so that it can be moved."""
    folder = plan.steps_folder.parent.resolve()
    for part in plan.bins:
        (links / part.settings.name).mkdir(parents=True)
        for name, path in part.taggers.items():
            if path.parent == plan.steps_folder:
                target = Path(os.pardir, os.pardir, path.parent.name, path.name)
            elif not (target := path.resolve()).is_relative_to(folder):
                target = path
            elif target == folder / links.name / part.settings.name / name:
                continue  # The user keeps an imported tagger where its link would be.
            else:
                target = Path(os.pardir, os.pardir, target.relative_to(folder))
            (links / part.settings.name / name).symlink_to(target)
