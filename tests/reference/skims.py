"""The ways in which people copy Delphes events with uproot."""

import awkward as ak
import numpy as np
import uproot

MEMBERS = [
    "Number",
    "Weight",
    "PT",
    "ET",
    "Eta",
    "Phi",
    "Mass",
    "Charge",
    "PID",
    "BTag",
    "Flavor",
    "IsRecoPU",
]
PARTICLE_MEMBERS = ["Status", "M1", "M2", "D1", "D2", "Px", "Py", "Pz", "E"]


def read_columns(path, **options):
    """By their names in Delphes, such as "Jet.PT"."""
    names = [f"*.{name}" for name in MEMBERS] + [f"Particle.{name}" for name in PARTICLE_MEMBERS]
    with uproot.open(path) as file:
        return file["Delphes"].arrays(filter_name=names, how=dict, **options)


def records(columns, full_names=False):
    grouped = {}
    for name, values in columns.items():
        branch, member = name.split(".")
        grouped.setdefault(branch, {})[name if full_names else member] = values
    return {branch: ak.zip(members) for branch, members in grouped.items()}


def widened(columns, integers=np.int64):
    def widen(values):
        return ak.values_astype(values, np.float64 if "float" in str(values.type) else integers)

    return {name: widen(values) for name, values in columns.items()}


def each_event(columns, take):
    return columns | {name: take(columns[name]) for name in ("Event.Number", "Event.Weight")}


FORMS = {
    "dots": lambda columns: columns,
    "underscores": lambda columns: {name.replace(".", "_"): v for name, v in columns.items()},
    "slashes": lambda columns: {f"{name.split('.')[0]}/{name}": v for name, v in columns.items()},
    "records": records,
    "records_with_full_names": lambda columns: records(columns, full_names=True),
    "wide": widened,
    "all_float64": lambda columns: widened(columns, np.float64),
    "bytes": lambda columns: (
        columns
        | {
            name: ak.values_astype(columns[name], np.int8)
            for name in ("EFlowTrack.Charge", "Jet.BTag")
        }
    ),
    "flat_event": lambda columns: each_event(columns, lambda values: values[:, 0]),
}


def write(file, columns, kind, name="Delphes", cuts=()):
    """As a "TTree" or an "RNTuple", with one more call of `extend` for each of `cuts`."""
    for start, stop in zip((0, *cuts), (*cuts, None), strict=True):
        part = {key: values[start:stop] for key, values in columns.items()}
        if start:
            file[name].extend(part)
        elif kind == "TTree":
            file.mktree(name, part)
        else:
            file[name] = part


def skim(path, columns, kind="RNTuple", compression=uproot.ZLIB(1), **options):  # noqa: B008
    with uproot.recreate(path, compression=compression) as file:
        write(file, columns, kind, **options)
    return path
