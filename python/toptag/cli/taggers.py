"""Commands that make and measure taggers."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import toptag
from toptag.cli.options import JetFiles, Output, OutputFile, Pt, Threads
from toptag.taggers.variants import VARIANTS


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
    epochs: Annotated[int | None, Option(min=1, help="[default: 35; swift 10]")] = None,
    batch_size: Annotated[
        int | None,
        Option(min=1, help="Over all ranks.  [default: 32 for cnn, 64 for gnn, 256 for swift]"),
    ] = None,
    rate: Annotated[
        float | None,
        Option(
            help="The peak learning rate.  [default: 0.001; swift 0.004; a quarter with --start]"
        ),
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
    """Train a tagger on top and QCD jet files.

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
    weights: Annotated[Path, Argument(help="A released best-val-model.pt.")],
    name: Annotated[str, Option("--as", help="Which network it is: cnn-trck or gnn-trck.")],
    pt: Pt,
    output: Output,
    stack: Annotated[Path | None, Option(metavar="XML", help="The BDT released with it.")] = None,
) -> None:
    """Make a tagger of the paper's released weights."""
    from toptag.cli import terminal

    terminal.show_tagger(
        toptag.import_released(weights, name=name, pt=pt, output=output, stack=stack)
    )


def calibrate(
    tagger: Annotated[Path, Argument(help="The tagger to copy.")],
    jets: JetFiles,
    output: Output,
    threads: Threads = None,
) -> None:
    """Set a tagger's working points on your own jets."""
    from toptag.cli import terminal

    terminal.show_tagger(toptag.calibrate(tagger, jets, output=output, threads=threads))


def evaluate(
    taggers: Annotated[list[Path], Argument(metavar="TAGGER...", help="The taggers to compare.")],
    jets: Annotated[list[Path], Option(metavar="JETS...", help="Top and QCD jet files.")],
    output: Output,
    variation: Annotated[
        list[str] | None,
        Option(metavar="NAME=JETS", help="Jets from another generator. Repeat it to add files."),
    ] = None,
    threads: Threads = None,
) -> None:
    """Measure taggers on unseen jets, and write a report."""
    from toptag.cli import terminal

    variations: dict[str, list[str]] = {}
    for entry in variation or ():
        name, _, pattern = entry.partition("=")
        if not (name and pattern):
            raise BadParameter(f"{entry!r} is not NAME=JETS.", param_hint="--variation")
        variations.setdefault(name, []).append(pattern)
    results = toptag.evaluate(taggers, jets, variations=variations, output=output, threads=threads)
    terminal.show_results(results, output)


def export(
    tagger: Annotated[Path, Argument(help="A tagger with a network.")], output: OutputFile
) -> None:
    """Write a tagger's network as an ONNX file."""
    toptag.export(tagger, output=output)
    source = toptag.load(tagger)
    print(f"{output}: the network of {source.name}, for R = {source.radius:g} jets")
    if source.manifest.bdt:
        print(f"Its output is the input 'score' of the BDT in {source.path / 'bdt.xml'}.")
