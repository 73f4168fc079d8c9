"""`train`: from jet files to a tagger folder."""

from functools import partial
from pathlib import Path

from toptag._base import Error, PendingOutput
from toptag.arguments import PathLike, RecipeName, thread_count
from toptag.extensions import require_torch
from toptag.jets.pool import JetSources
from toptag.taggers.tagger import Tagger, load
from toptag.taggers.variants import variant_named
from toptag.training.stages import Stages


def train(
    name: str,
    jets: JetSources,
    *,
    output: PathLike,
    network: PathLike | None = None,
    start: PathLike | None = None,
    rounds: int | None = None,
    after: PathLike | None = None,
    all_splits: bool = False,
    max_jets: int | None = None,
    recipe: RecipeName | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    rate: float | None = None,
    seed: int | None = None,
    mixed_precision: bool | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Tagger:
    """Train the tagger `name` on jet files of tops and QCD, and write its folder `output`.

    A network also learns a score for each further class of which there is a file. A stack such as
    "gnn-trck+bdt-calo" can take its trained network from the tagger `network`. With `start`, that
    tagger's network is fine-tuned, and kept as it was unless that gains. With `all_splits`, a lone
    network learns from all but the validation split, which leaves nothing of these files to test
    or stack on. `max_jets` caps the jets that each stage learns from. `epochs`, `batch_size` and
    `rate` default to those of the `recipe`: "paper" for the paper's networks, unless you ask for
    "budget", which suits a CPU. A network's training that was killed resumes when the call is
    repeated.

    `rounds` plans a lone network's training in so many calls, each on jet files of its own. Each
    later call goes on `after` the tagger of the one before, and takes over that one's settings.
    """
    variant = variant_named(name)
    thread_count(threads)
    plan = {"recipe": recipe, "epochs": epochs, "batch_size": batch_size, "rate": rate}
    chosen = {key: value for key, value in {**plan, "rounds": rounds}.items() if value is not None}
    source = None if network is None else load(network)
    if source and not (
        variant.bdt and variant.network and source.variant.network == variant.network
    ):
        raise Error(
            f"{source.path}: a {source.name} cannot be the network of {name}. "
            "Name a stack that starts with this tagger's network."
        )
    for option, given in (("--all-splits", all_splits), ("--rounds", rounds), ("--after", after)):
        if given and variant.bdt:
            raise Error(f"{option} suits only a lone network, which {name} is not. Leave it out.")
    if start and after:
        raise Error("--after goes on from that tagger's own weights. Leave --start out.")
    if source or not variant.network:
        if chosen or start:
            option = "--" + next(iter(chosen), "start").replace("_", "-")
            raise Error(f"{option} has no effect, since no network is trained here. Leave it out.")
        with PendingOutput(output) as folder:
            Stages.of(variant, jets, source, max_jets).build(folder, None, threads)
        return Tagger(output)

    earlier = after or start
    origin = None if earlier is None else load(earlier)
    if origin and origin.variant.network != variant.network:
        change = "continued as" if after else "fine-tuned into"
        raise Error(
            f"{origin.path}: a {origin.name} cannot be {change} {name}. "
            "Name a tagger with the same network."
        )
    require_torch("Training a network")
    from toptag.training.network import NetworkJob, fit_settings, next_round_settings
    from toptag.training.ranks import join_ranks

    rest = {"seed": seed, "mixed_precision": mixed_precision}
    chosen |= {key: value for key, value in rest.items() if value is not None}
    kind = (origin and origin.network_kind) or variant.network
    if after and origin:
        settings = next_round_settings(origin, chosen)
    else:
        settings = fit_settings(kind, chosen, bool(origin))
    with join_ranks(device) as ranks:
        cores = thread_count(threads, processes=ranks.local_size)
        checkpoint = Path(f"{Path(output).absolute()}.checkpoint")
        job = NetworkJob(kind, settings, ranks, cores, checkpoint, origin, rate is None)
        stages = partial(Stages.of, variant, jets, None, max_jets, all_splits, origin, bool(after))
        if ranks.rank > 0:
            job.fit(*stages().network_examples())
        else:
            with PendingOutput(output, alone=True) as folder:  # Two would share the checkpoint.
                stages().build(folder, job, threads)
            checkpoint.unlink()
    return Tagger(output)
