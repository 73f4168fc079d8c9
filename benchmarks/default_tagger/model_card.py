"""Measures the default taggers. It makes the tables and plots of docs/default-tagger.md.

Usage: ./run python -m benchmarks.default_tagger.model_card
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from benchmarks.default_tagger import ROOT, WINDOW, contenders, samples
from benchmarks.default_tagger.contenders import CASE_NAMES, Contender, against_qcd, ours
from benchmarks.default_tagger.markdown import print_table
from benchmarks.default_tagger.samples import NARROW, PEER, WIDE, WIDE_HERWIG
from benchmarks.default_tagger.shards import RADII
from toptag.calibration.equalising import CUTS, NODE_RATIO
from toptag.calibration.weights import local_weights, pt_nodes
from toptag.evaluation.plots.performance import draw_roc
from toptag.formats.classes import BACKGROUND, SIGNAL
from toptag.metrics import roc
from toptag.metrics.bootstrap import Replicas, log_shares, mistag_rate
from toptag.metrics.estimate import Estimate
from toptag.metrics.rates import WeightedScores
from toptag.report.style import COLOURS, bands, panels, plot_style
from toptag.report.table import PERCENT
from toptag.taggers.scored import TARGET_EFFICIENCIES, ScoredJets

FULL, KINPID, EARLIER, CUT = "ParticleNet full", "ParticleNet kinpid", "default-0.3", "soft drop"
PEERS: dict[str, Contender] = {
    FULL: contenders.particlenet("full"),
    KINPID: contenders.particlenet("kinpid"),
    EARLIER: contenders.earlier,
    CUT: contenders.soft_drop,
}
# Those at which over 100 QCD jets survive.
EFFICIENCIES = {
    "top": (0.7, 0.8, 0.9),
    "w": (0.5, 0.7),
    "z": (0.5, 0.7),
    "h": (0.8, 0.9),
    "leptonic_top": (0.98, 0.99),
}
PT_EDGES = (200, 350, 450, 600, 800, 1100, 1500, 2000, 2800, 4000)


def rejection(jets: ScoredJets, efficiency: float) -> str:
    return str(roc.rejection(jets.contained, jets.background, efficiency))


def ratio(ours: ScoredJets, theirs: ScoredJets, efficiency: float) -> Estimate:
    """Of the rejections, on the same jets."""

    def measure(replicas: Replicas) -> dict[int, tuple[float, float]]:
        pairs = zip(replicas[SIGNAL], replicas[BACKGROUND], strict=True)
        return {place: mistag_rate(*pair, efficiency) for place, pair in enumerate(pairs)}

    both = (ours, theirs)
    groups = {SIGNAL: [j.contained for j in both], BACKGROUND: [j.background for j in both]}
    rates = log_shares(groups, measure)
    return (rates[1] - rates[0]).estimate()


def scored(group: str, contender: Contender, signal: str = SIGNAL) -> ScoredJets:
    return contender(against_qcd(samples.pool(group, signal, BACKGROUND), signal, NARROW))


def peer_rows() -> Iterator[list[str]]:
    for signal, efficiencies in EFFICIENCIES.items():
        own = {case: scored(PEER, ours(case), signal) for case in CASE_NAMES}
        full, kinpid = (scored(PEER, PEERS[name], signal) for name in (FULL, KINPID))
        for efficiency in efficiencies:
            best = own["both"]
            pairs = ((best, full), (own["tracks"], full), (own["neither"], kinpid))
            yield [
                f"{signal}, {efficiency:.0%}",
                *(rejection(each, efficiency) for each in (*own.values(), full, kinpid)),
                *(str(ratio(*pair, efficiency)) for pair in pairs),
                f"{best.background.count_passing(best.contained.cut_for(efficiency)):,}",
            ]


def print_peers() -> None:
    ratios = ["both / full", "tracks / full", "neither / kinpid"]
    header = ["", *CASE_NAMES.values(), FULL, KINPID, *ratios, "surviving"]
    print_table("Rejection beside ParticleNet", header, peer_rows())
    pool = samples.pool(PEER)
    print({label: int(pool.containing(label).sum()) for label in EFFICIENCIES})
    print(f"{pool.background.sum():,} QCD jets\n")


def print_detectors() -> None:
    everyone = {name: ours(case) for case, name in CASE_NAMES.items()} | PEERS
    rows = (
        [group, *(rejection(scored(group, each), 0.8) for each in everyone.values())]
        for group in samples.DETECTORS
    )
    print_table("Rejection at 80%", ["", *everyone], rows)

    def over_earlier(group: str, efficiency: float) -> str:
        new, old = (scored(group, each) for each in (ours("btags"), PEERS[EARLIER]))
        return str(ratio(new, old, efficiency))

    rows = ([group, over_earlier(group, 0.7), over_earlier(group, 0.8)] for group in samples.STOCK)
    print_table(f"With b-tags alone, over {EARLIER}", ["", "70%", "80%"], rows)

    def at_medium(group: str) -> list[str]:
        cases = [scored(group, ours(case)) for case in CASE_NAMES]
        kinds = [[jets.contained for jets in cases], [jets.background for jets in cases]]
        rates = [sample.rate(CUTS["medium"]).text(PERCENT) for kind in kinds for sample in kind]
        return [group, *rates, " / ".join(f"{len(kind[0].scores):,}" for kind in kinds)]

    columns = [f"{kind}, {name}" for kind in ("top", "QCD") for name in CASE_NAMES.values()]
    print_table("% at medium", ["", *columns, "jets"], map(at_medium, samples.DETECTORS))


def print_processes() -> None:
    kinds = [(PEER, SIGNAL), (samples.ZPRIME, SIGNAL), (samples.TPRIME, SIGNAL)]
    kinds += [(PEER, label) for label in (*list(EFFICIENCIES)[1:], BACKGROUND)]

    def row(group: str, label: str, signal: str) -> list[str]:
        pool = replace(samples.pool(group, label), signal=signal)
        mask = pool.background if label == BACKGROUND else pool.containing(label)
        rates = (ours(case)(pool).sample(mask).rate(CUTS["medium"]) for case in CASE_NAMES)
        return [group, label, signal, *(rate.text(PERCENT) for rate in rates), f"{mask.sum():,}"]

    rows = [row(*kind, SIGNAL) for kind in (*kinds, (samples.B_QUARKS, BACKGROUND))]
    for signal in list(EFFICIENCIES)[1:]:
        rows += [row(PEER, label, signal) for label in (signal, BACKGROUND)]
    print_table("% at medium", ["sample", "jets", "score", *CASE_NAMES.values(), "number"], rows)


def evenly(group: str, case: str, radius: float = RADII[0]) -> ScoredJets:
    """Tops and QCD jets, each spread evenly in log pT wherever it has enough."""
    pool = samples.pool(group, SIGNAL, BACKGROUND, radius=radius)
    nodes = pt_nodes(WINDOW, NODE_RATIO)
    weights = local_weights(pool, nodes)
    cells = np.digitize(pool["pt"], np.sqrt(nodes[1:] * nodes[:-1]))
    for mask in (pool.contained, pool.background):
        sums = np.bincount(cells[mask], weights[mask], len(nodes))
        weights[mask] /= np.maximum(sums, sums.mean() / 10)[cells[mask]]
    return replace(ours(case)(pool), weights=weights)


def rate_ratios(varied: WeightedScores, nominal: WeightedScores, cut: float) -> Estimate:
    shares = log_shares(
        {"varied": [varied], "nominal": [nominal]},
        lambda replicas: {name: own[0].share(cut) for name, own in replicas.items()},
    )
    return (shares["varied"] - shares["nominal"]).estimate()


def print_herwig() -> None:
    def row(radius: float, case: str) -> list[str]:
        herwig, pythia = (evenly(group, case, radius) for group in (WIDE_HERWIG, WIDE))
        pairs = ((herwig.contained, pythia.contained), (herwig.background, pythia.background))
        ratios = (str(rate_ratios(*pair, CUTS["medium"])) for pair in pairs)
        surviving = herwig.background.count_passing(CUTS["medium"])
        return [f"{radius:g}", CASE_NAMES[case], *ratios, f"{surviving:,}"]

    header = ["R", "reads", "efficiency", "mistag rate", "surviving Herwig QCD jets"]
    print_table("Herwig over Pythia", header, (row(*each) for each in product(RADII, CASE_NAMES)))


def against_pt(cases: Mapping[str, str], radii: Sequence[float]) -> Figure:
    """One column for each case or radius."""
    columns = list(product(cases, radii))
    figure, grid = panels(2, len(columns), (3.1, 2.9), sharex=True, sharey="row")
    centres = np.sqrt(np.multiply(PT_EDGES[1:], PT_EDGES[:-1]))
    for (case, radius), column in zip(columns, grid.T, strict=True):
        jets = evenly(WIDE, case, radius)
        bins = np.digitize(jets.pool["pt"], PT_EDGES[1:-1])
        for axes, kind in zip(column, (jets.pool.contained, jets.pool.background), strict=True):
            by_bin = [jets.sample(kind & (bins == n)) for n, _ in enumerate(pairwise(PT_EDGES))]
            for colour, (point, cut) in zip(COLOURS, CUTS.items(), strict=False):
                value, low, high = PERCENT * bands([each.rate(cut) for each in by_bin])
                value[value == 0] = np.nan
                errors = [value - low, high - value]
                axes.errorbar(centres, value, errors, color=colour, marker="o", ms=4, label=point)
        for efficiency in PERCENT * np.array([*TARGET_EFFICIENCIES.values()]):
            column[0].axhspan(efficiency - 3, efficiency + 3, color="0.9")
        column[0].set(title=f"R = {radius:g}, {cases[case]}", ylim=(30, 95))
        column[1].set(xscale="log", yscale="log", xlabel=r"Jet $p_T$ [GeV]", xlim=WINDOW)
        column[1].set_xticks([300, 1000, 3000], ["300", "1000", "3000"])
        column[1].xaxis.set_minor_formatter(NullFormatter())
    grid[0, 0].set_ylabel("Efficiency [%]")
    grid[1, 0].set_ylabel("Mistag rate [%]")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def roc_curves() -> Figure:
    figure, [[axes]] = panels(1, 1, (7.6, 4.4))
    curves = {
        "toptag, tracks and b-tags": ours("both"),
        "ParticleNet, tracks": PEERS[FULL],
        "toptag, b-tags": ours("btags"),
        "toptag, neither": ours("neither"),
        "ParticleNet, neither": PEERS[KINPID],
        r"Soft drop + $\tau_{32}$": PEERS[CUT],
    }
    for index, (name, contender) in enumerate(curves.items()):
        jets = scored(PEER, contender)
        draw_roc(axes, jets.contained, jets.background, name, index)
    axes.set(xlabel="Efficiency for contained top jets", ylabel="QCD rejection", xlim=(0.5, 1))
    axes.set(ylim=(5, 2e4), title="600-900 GeV, R = 0.8, Delphes' CMS card with smeared tracks")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def main() -> None:
    plots = ROOT / "docs" / "plots"
    with plot_style():
        print_peers()
        roc_curves().savefig(plots / "default_roc.png", dpi=100)
        print_detectors()
        print_processes()
        against_pt(CASE_NAMES, RADII[:1]).savefig(plots / "default_pt.png", dpi=90)
        against_pt({"btags": "b-tags"}, RADII[1:]).savefig(plots / "default_radii.png", dpi=90)
        print_herwig()


if __name__ == "__main__":
    main()
