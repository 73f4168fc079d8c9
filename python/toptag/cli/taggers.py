"""Commands that make and measure taggers."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import toptag
from toptag.arguments import RecipeName
from toptag.cli.options import JetFiles, Output, OutputFile, Pt, Signal, Threads
from toptag.taggers.variants import VARIANTS

Variations = Annotated[
    list[str] | None,
    Option(metavar="NAME=JETS", help="Jets from another generator. Repeat it to add files."),
]


def train(
    name: Annotated[str, Argument(help=f"One of: {', '.join(VARIANTS)}.")],
    jets: JetFiles,
    output: Output,
    network: Annotated[
        Path | None, Option(metavar="TAGGER", help="For a stack: reuse this tagger's network.")
    ] = None,
    start: Annotated[
        Path | None,
        Option(metavar="TAGGER", help="Fine-tune this tagger's network, such as default's."),
    ] = None,
    rounds: Annotated[
        int | None,
        Option(min=1, help="Spread the training over so many commands, each with its own jets."),
    ] = None,
    after: Annotated[
        Path | None, Option(metavar="TAGGER", help="Train the round after this tagger's.")
    ] = None,
    all_splits: Annotated[
        bool,
        Option(
            "--all-splits", help="Learn from the stack and test splits too. Test on other files."
        ),
    ] = False,
    max_jets: Annotated[
        int | None, Option(help="The most jets that each stage learns from.")
    ] = None,
    recipe: Annotated[
        RecipeName | None,
        Option(help="budget learns far more in a few CPU hours.  [default: paper; swift budget]"),
    ] = None,
    epochs: Annotated[int | None, Option(min=1, help="[default: 35; budget 10]")] = None,
    batch_size: Annotated[
        int | None,
        Option(min=1, help="Over all ranks.  [default: the recipe's, from 32 to 256]"),
    ] = None,
    rate: Annotated[
        float | None,
        Option(help="The peak learning rate.  [default: the recipe's; less with --start]"),
    ] = None,
    seed: Annotated[
        int | None, Option(min=0, help="For a network's start and batches.  [default: 0]")
    ] = None,
    mixed_precision: Annotated[
        bool | None, Option(help="Use bfloat16 where it is faster, as is the default.")
    ] = None,
    device: Annotated[
        str | None, Option(help="cpu or cuda.  [default: a GPU if there is one]")
    ] = None,
    threads: Threads = None,
) -> None:
    """Train a tagger on jet files of tops, QCD and any further classes.

    If a network's training is killed, the same command resumes it.
    """
    from toptag.cli import terminal

    tagger = toptag.train(
        name,
        jets,
        output=output,
        network=network,
        start=start,
        rounds=rounds,
        after=after,
        all_splits=all_splits,
        max_jets=max_jets,
        recipe=recipe,
        epochs=epochs,
        batch_size=batch_size,
        rate=rate,
        seed=seed,
        mixed_precision=mixed_precision,
        device=device,
        threads=threads,
    )
    if os.environ.get("RANK", "0") == "0":
        terminal.show_tagger(tagger)


def import_released(
    weights: Annotated[
        Path, Argument(help="A clone of the authors' repository, or a best-val-model.pt from it.")
    ],
    name: Annotated[
        str, Option("--as", help="cnn-trck or gnn-trck. From a clone, also with +bdt-calo.")
    ],
    pt: Pt,
    output: Output,
    stack: Annotated[Path | None, Option(metavar="XML", help="The BDT released with it.")] = None,
) -> None:
    """Make a tagger of the paper's released weights."""
    from toptag.cli import terminal

    terminal.show_tagger(
        toptag.import_released(weights, name=name, pt=pt, output=output, stack=stack)
    )


def _named_files(entries: list[str] | None) -> dict[str, list[str]]:
    variations: dict[str, list[str]] = {}
    for entry in entries or ():
        name, _, pattern = entry.partition("=")
        if not (name and pattern):
            raise BadParameter(f"{entry!r} is not NAME=JETS.", param_hint="--variation")
        variations.setdefault(name, []).append(pattern)
    return variations


def calibrate(
    tagger: Annotated[Path, Argument(help="The tagger to copy.")],
    jets: JetFiles,
    output: Output,
    variation: Variations = None,
    threads: Threads = None,
) -> None:
    """Refit a tagger's cuts, p-values and mistag chances to your own jets."""
    from toptag.cli import terminal

    variations = _named_files(variation)
    terminal.show_tagger(
        toptag.calibrate(tagger, jets, output=output, variations=variations, threads=threads)
    )


def evaluate(
    taggers: Annotated[list[Path], Argument(metavar="TAGGER...", help="The taggers to compare.")],
    jets: Annotated[list[Path], Option(metavar="JETS...", help="Signal and QCD jet files.")],
    output: Output,
    signal: Annotated[Signal, Option(help="The label of the signal's files.")] = "top",
    pt: Annotated[
        tuple[float, float] | None,
        Option(metavar="LOW HIGH", help="Take only this pT window, in GeV."),
    ] = None,
    match_pt: Annotated[
        bool, Option(help="Weight the QCD jets to the signal's pT spectrum.")
    ] = True,
    variation: Variations = None,
    threads: Threads = None,
) -> None:
    """Measure taggers on unseen jets, and write a report."""
    from toptag.cli import terminal

    results = toptag.evaluate(
        taggers,
        jets,
        signal=signal,
        pt=pt,
        match_pt=match_pt,
        variations=_named_files(variation),
        output=output,
        threads=threads,
    )
    terminal.show_results(results, output)


def export(tagger: Annotated[Path, Argument(help="A tagger.")], output: OutputFile) -> None:
    """Write a tagger's rate maps (to .json for correctionlib, or .csv) or its network (.onnx)."""
    from toptag.taggers.exporting import MAP_ENDINGS

    toptag.export(tagger, output=output)
    source, has_maps = toptag.load(tagger), output.suffix.lower() in MAP_ENDINGS
    what = "rate maps" if has_maps else "network"
    print(f"{output}: the {what} of {source.name}, for R = {source.radius:g} jets")
    if source.manifest.bdt and not has_maps:
        print(f"Its output is the input 'score' of the BDT in {source.path / 'bdt.xml'}.")
