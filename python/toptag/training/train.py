"""`train`: from jet files to a tagger folder."""

from importlib.metadata import version

import numpy as np

from toptag._kernels import Error, PendingOutput
from toptag.arguments import PathLike
from toptag.jets.pool import JetSources, Pool
from toptag.taggers.manifest import JetDefinition, Manifest
from toptag.taggers.tagger import Tagger
from toptag.taggers.variants import variant_named
from toptag.training.bdt import train_bdt
from toptag.training.calibration import record_events, require_calibration_jets, set_working_points
from toptag.training.examples import Examples

MIN_TRAINING_JETS = 50


def train(name: str, jets: JetSources, *, output: PathLike, threads: int | None = None) -> Tagger:
    """Train the tagger `name` on top and QCD jet files, and write its folder `output`."""
    variant = variant_named(name)
    with PendingOutput(output) as folder:
        everything = Pool.open(jets)
        window = everything.common_window()
        pool = everything.within(window)
        record = pool.parts[0].record
        if variant.bdt.needs_tracks and "eflow" not in record.views:
            raise Error(f"{pool.name}: {name} needs tracks. Extract with --constituents eflow.")
        examples = Examples.of(pool, ("train", "stack"), MIN_TRAINING_JETS)
        validation = pool.select(pool.in_split("validation"))
        require_calibration_jets(validation)
        folder.mkdir()
        columns = {feature: examples.pool[feature] for feature in variant.bdt.features}
        bdt = train_bdt(columns, examples, folder)
        record_events(folder, np.empty(0, np.uint64), everything)
        Manifest(
            format=Manifest.FORMAT,
            toptag=version("toptag"),
            name=name,
            jets=JetDefinition.of(record, window),
            bdt=bdt,
            provenance={"bdt": examples.counts()},
        ).write(folder)
        set_working_points(folder, validation, threads)
    return Tagger(output)
