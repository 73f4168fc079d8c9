"""A jet file's eflow columns, by uproot, Awkward Array and the fastjet package.

Usage: python -m benchmarks.baselines.columnar EVENTS OUTPUT eflow RADIUS PT_MIN PT_MAX
"""

import sys
from typing import Any

import awkward as ak
import fastjet
import numpy as np
import uproot
import vector

from benchmarks.baselines import columnar_truth

SOURCES = {"EFlowTrack": "PT", "EFlowPhoton": "ET", "EFlowNeutralHadron": "ET"}
SMALL_JET = {
    "pt": "PT",
    "eta": "Eta",
    "phi": "Phi",
    "mass": "Mass",
    "tags": "BTag",
    "flavour": "Flavor",
}
LEAVES = [
    *(f"{name}.{leaf}" for name, pt in SOURCES.items() for leaf in (pt, "Eta", "Phi")),
    *(f"Jet.{leaf}" for leaf in SMALL_JET.values()),
    "EFlowTrack.Charge",
    "EFlowTrack.PID",
    "Event.Weight",
]
EVENTS_PER_STEP = 10_000


def momenta(events: Any, name: str, pt_name: str, mass: Any = 0, **more: Any) -> Any:
    pt, eta, phi = (
        ak.values_astype(events[f"{name}.{leaf}"], float) for leaf in (pt_name, "Eta", "Phi")
    )
    pz = pt * np.sinh(eta)
    fields = {"px": pt * np.cos(phi), "py": pt * np.sin(phi), "pz": pz}
    return ak.zip({**fields, "E": np.sqrt(pt**2 + pz**2 + mass**2), **more}, with_name="Momentum4D")


def over(numerator: Any, denominator: Any) -> Any:
    top, bottom = ak.to_numpy(numerator), ak.to_numpy(denominator)
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)


def lists(name: str, items: Any, massive: bool) -> dict[str, Any]:
    fields = ("pt", "eta", "phi", "mass")[: 3 + massive]
    return {f"{name}_{field}": getattr(items, field) for field in fields}


def subjet_features(subjets: Any, parts: Any) -> dict[str, Any]:
    """One value a subjet, from flat `subjets` and their lists of `parts`."""
    pt, rap, phi = parts.pt, parts.rapidity, parts.phi
    width, track = pt * parts.deltaRapidityPhi(subjets), parts.q != 0
    a, b = ak.unzip(ak.combinations(ak.zip({"w": pt, "y": rap, "f": phi}), 2))
    squared = (a.y - b.y) ** 2 + (np.pi - abs(np.pi - abs(a.f - b.f))) ** 2
    total, track_total = ak.sum(pt, axis=1), ak.sum(pt * track, axis=1)
    return {
        "ntrk": ak.sum(track, axis=1),
        "wtrk": over(ak.sum(width * track, axis=1), track_total),
        "wcalo": over(ak.sum(width, axis=1), total),
        "efrac": over(ak.max(parts.E, axis=1, mask_identity=False), subjets.E),
        "cbeta": over(2 * ak.sum(a.w * b.w * squared**0.1, axis=1), total**2),
        "charge": over(ak.sum(pt * parts.q, axis=1), track_total),
    }


def constituents_of(sequence: Any, particles: Any, chosen: Any, min_pt: float) -> Any:
    """The constituents of the `chosen` jets, one list a jet."""
    index = sequence.constituent_index(min_pt)[chosen]
    return ak.unflatten(
        ak.flatten(particles[ak.flatten(index, axis=2)]), ak.ravel(ak.num(index, axis=2))
    )


def substructure(jets: Any, parts: Any, radius: float) -> dict[str, Any]:
    # Soft drop then need not cluster again.
    whole = fastjet.ClusterSequence(parts, fastjet.JetDefinition(fastjet.cambridge_algorithm, 1000))
    tau = ak.to_numpy(
        whole.njettiness("NormalizedMeasure", "OnePass_KT_Axes", [1, 2, 3, 4], 1, radius)
    ).reshape(-1, 4)
    columns = {f"tau{n + 1}{n}": over(tau[:, n], tau[:, n - 1]) for n in (1, 2, 3)}
    groomed = whole.exclusive_jets_softdrop_grooming(beta=0, symmetry_cut=0.1, R0=radius)
    columns["softdrop_mass"] = np.maximum(groomed.msoftdrop, 0)

    small = fastjet.ClusterSequence(parts, fastjet.JetDefinition(fastjet.kt_algorithm, 0.2))
    floor = 0.05 * float(ak.min(jets.pt))
    found = small.inclusive_jets(floor)
    order = ak.argsort(found.pt, ascending=False)
    kept = order[(found.pt >= 0.05 * jets.pt)[order]]
    subjets = found[kept]
    hardest = subjets[:, :3]
    features = subjet_features(
        ak.flatten(hardest), constituents_of(small, parts, kept[:, :3], floor)
    )
    for name, values in features.items():
        padded = ak.fill_none(ak.pad_none(ak.unflatten(values, ak.num(hardest)), 3), 0)
        columns |= {f"sub{n + 1}_{name}": padded[:, n] for n in range(3)}
    three = ak.pad_none(hardest, 3)
    for a, b in ((1, 2), (2, 3), (3, 1)):
        columns[f"dr{a}{b}"] = ak.fill_none(three[:, a - 1].deltaRapidityPhi(three[:, b - 1]), 0)
    parts = parts[ak.argsort(parts.pt, ascending=False)]
    columns |= {"eflow_charge": parts.q, "eflow_kind": parts.kind}
    return columns | lists("eflow", parts, False) | lists("eflow_subjet", subjets, True)


def contains(jets: Any, tops: Any, radius: float) -> Any:
    inside = ak.all(tops.quarks.deltaRapidityPhi(jets) < radius, axis=-1)
    return inside & (tops.p.deltaRapidityPhi(jets) < radius)


def process(events: Any, first: int, radius: float, low: float, high: float) -> dict[str, Any]:
    species = abs(events["EFlowTrack.PID"])
    kinds = ak.values_astype(1 + 3 * (species == 11) + 4 * (species == 13), np.int8)
    particles = ak.concatenate(
        [
            momenta(events, "EFlowTrack", "PT", q=events["EFlowTrack.Charge"], kind=kinds),
            momenta(events, "EFlowPhoton", "ET", q=np.int32(0), kind=np.int8(3)),
            momenta(events, "EFlowNeutralHadron", "ET", q=np.int32(0), kind=np.int8(2)),
        ],
        axis=1,
    )
    antikt = fastjet.JetDefinition(fastjet.antikt_algorithm, radius)
    sequence = fastjet.ClusterSequence(particles, antikt)
    hard = sequence.inclusive_jets(low)
    order = ak.argsort(hard.pt, ascending=False)
    selected = ((hard.pt < high) & (abs(hard.eta) < 2))[order]
    jets = ak.flatten(hard[order[selected]])
    entry = np.repeat(np.arange(len(events)), ak.to_numpy(ak.sum(selected, axis=1)))

    apart = momenta(events, "Jet", "PT", events["Jet.Mass"])[entry].deltaRapidityPhi(jets)
    stored = ak.zip({name: events[f"Jet.{leaf}"] for name, leaf in SMALL_JET.items()})[entry]
    is_near, is_tagged = apart < radius + 0.4, stored.tags & 1 == 1
    small = stored[is_near]
    columns = {
        "entry": first + entry,
        "rank": ak.flatten(ak.local_index(order)[selected]),
        "weight": events["Event.Weight"][entry, 0],
        **{name: getattr(jets, name) for name in ("pt", "eta", "phi", "mass")},
        "btag": ak.any(is_tagged & (apart < radius), axis=1),
        **lists("bjet", stored[is_near & is_tagged], True),
        **{f"small_jet_{name}": small[name] for name in SMALL_JET},
        **substructure(jets, constituents_of(sequence, particles, order[selected], low), radius),
        "origin": np.full(len(jets), 6),
        "contained": np.zeros(len(jets), bool),
    }
    trees = {"jets": columns}
    if "Particle.PID" in events.fields:
        heavy, tops = columnar_truth.heavy_particles(events)
        near = heavy[entry].p.deltaRapidityPhi(jets) < radius
        columns["origin"] = ak.min(
            heavy[entry].origin[near], axis=1, initial=5, mask_identity=False
        )
        columns["contained"] = ak.any(contains(jets, tops[entry], radius), axis=1)
        top, jet = ak.unzip(ak.cartesian([tops, sequence.inclusive_jets()], nested=True))
        contained = ak.any(contains(jet, top, radius), axis=2)
        trees["tops"] = {"pt": ak.flatten(tops.p.pt), "contained": ak.flatten(contained)}
    columns["matched"] = columns["origin"] == 0
    return trees


def main(source: str, output: str, _view: str, *numbers: str) -> None:
    vector.register_awkward()
    radius, low, high = map(float, numbers)
    tree = uproot.open(source)["Delphes"]
    leaves = LEAVES + columnar_truth.LEAVES * ("Particle.PID" in tree)
    with uproot.recreate(output, compression=uproot.ZSTD(1)) as file:
        for events, step in tree.iterate(
            filter_name=leaves, step_size=EVENTS_PER_STEP, report=True
        ):
            for name, columns in process(events, step.start, radius, low, high).items():
                arrays = {
                    key: ak.values_astype(value, np.float32) for key, value in columns.items()
                }
                if step.start == 0:
                    file.mktree(name, {key: value.type.content for key, value in arrays.items()})
                file[name].extend(arrays)


if __name__ == "__main__":
    main(*sys.argv[1:])
