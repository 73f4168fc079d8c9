"""`train`: from jet files to a tagger folder."""

from pathlib import Path

from toptag._kernels import Error, PendingOutput
from toptag.arguments import PathLike, thread_count
from toptag.extensions import require_torch
from toptag.jets.pool import JetSources
from toptag.taggers.tagger import Tagger, load
from toptag.taggers.variants import variant_named
from toptag.training.plan import Plan


def train(
    name: str,
    jets: JetSources,
    *,
    output: PathLike,
    network: PathLike | None = None,
    max_jets: int | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    rate: float | None = None,
    seed: int = 0,
    mixed_precision: bool = True,
    device: str | None = None,
    threads: int | None = None,
) -> Tagger:
    """Train the tagger `name` on top and QCD jet files, and write its folder `output`.

    A stack such as "gnn-trck+bdt-calo" can take its trained network from the tagger `network`.
    `max_jets` caps the jets that each stage learns from. `epochs`, `batch_size` and `rate` default
    to the paper's recipe. A network's training that was killed resumes when the call is repeated.
    """
    variant = variant_named(name)
    recipe = {"epochs": epochs, "batch_size": batch_size, "rate": rate}
    recipe = {key: value for key, value in recipe.items() if value is not None}
    source = None if network is None else load(network)
    if source and not (
        variant.bdt and variant.network and source.variant.network == variant.network
    ):
        raise Error(
            f"{source.path}: a {source.name} cannot be the network of {name}. "
            "Name a stack that starts with this tagger's network."
        )
    if source or not variant.network:
        if recipe:
            option = "--" + next(iter(recipe)).replace("_", "-")
            raise Error(f"{option} has no effect, since no network is trained here. Leave it out.")
        with PendingOutput(output) as folder:
            Plan.of(variant, jets, source, max_jets).build(folder, None, threads)
        return Tagger(output)

    require_torch("Training a network")
    from toptag.nn.ranks import join_ranks
    from toptag.training.network import NetworkJob, fit_settings

    settings = fit_settings(
        variant.network, recipe | {"seed": seed, "mixed_precision": mixed_precision}
    )
    with join_ranks(device) as ranks:
        cores = threads or max(thread_count(None) // ranks.local_size, 1)
        checkpoint = Path(f"{Path(output)}.checkpoint")
        job = NetworkJob(variant.network, settings, ranks, thread_count(cores), checkpoint)
        if ranks.rank > 0:
            job.fit(*Plan.of(variant, jets, None, max_jets).network_examples())
        else:
            with PendingOutput(output) as folder:
                Plan.of(variant, jets, None, max_jets).build(folder, job, threads)
            checkpoint.unlink()
    return Tagger(output)
