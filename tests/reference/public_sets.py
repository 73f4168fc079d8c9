"""Files in the layouts of the two public sets, made of simulated jets."""

import awkward as ak
import numpy as np
import pandas
import uproot

PION_MASS = 0.1396
JETCLASS_CLASSES = ["QCD", "Hbb", "Hcc", "Hgg", "H4q", "Hqql", "Zqq", "Wqq", "Tbqq", "Tbl"]
FLAGS = ["ChargedHadron", "NeutralHadron", "Photon", "Electron", "Muon"]


def shuffled(top, qcd):
    """The contained tops and the QCD jets, mixed, with random kinds and impact parameters."""
    parts = top[top["contained"]], qcd
    names = ["pt", "eta", "phi", "mass", *(f"eflow_{f}" for f in ("pt", "eta", "phi", "charge"))]
    jets = ak.Array({name: ak.concatenate([part[name] for part in parts]) for name in names})
    jets["is_top"] = np.repeat([1, 0], list(map(len, parts)))
    random = np.random.default_rng(0)
    jets = ak.to_packed(jets[random.permutation(len(jets))])
    charged, counts = ak.to_numpy(ak.flatten(jets.eflow_charge)) != 0, ak.num(jets.eflow_pt)
    kinds = np.where(charged, *(random.choice(c, len(charged)) for c in ([1, 1, 4, 5], [2, 3])))
    jets["eflow_kind"] = ak.unflatten(kinds.astype(np.int8), counts)
    for name, low in {"d0": -1, "dz": -1, "d0_error": 0.01, "dz_error": 0.01}.items():
        values = random.uniform(low, 1, len(charged)) * charged
        jets[f"eflow_{name}"] = ak.unflatten(values.astype(np.float32), counts)
    return jets


def four_momenta(jets):
    pt, eta, phi = (ak.values_astype(jets[f"eflow_{f}"], float) for f in ("pt", "eta", "phi"))
    energy = np.hypot(pt * np.cosh(eta), PION_MASS * abs(jets.eflow_charge))
    momenta = energy, pt * np.cos(phi), pt * np.sin(phi), pt * np.sinh(eta)
    names = "energy", "px", "py", "pz"
    return {n: ak.values_astype(p, np.float32) for n, p in zip(names, momenta, strict=True)}


def reference_frame(jets):
    padded = [ak.fill_none(ak.pad_none(p, 200, clip=True), 0) for p in four_momenta(jets).values()]
    values = np.stack(list(map(ak.to_numpy, padded)), axis=-1).reshape(len(jets), 800)
    names = [f"{part}_{place}" for place in range(200) for part in ("E", "PX", "PY", "PZ")]
    names += ["truthE", "truthPX", "truthPY", "truthPZ"]
    frame = pandas.DataFrame(np.pad(values, ((0, 0), (0, 4))).astype(np.float32), columns=names)
    return frame.assign(ttv=0, is_signal_new=ak.to_numpy(jets.is_top))


def write_reference_set(path, jets, **options):
    options = {"key": "table", "format": "table", "complib": "blosc", "complevel": 9} | options
    reference_frame(jets).to_hdf(path, **options)
    return path


def _kinematic_columns(jets):
    columns = {f"part_{name}": values for name, values in four_momenta(jets).items()}
    columns |= {f"jet_{name}": jets[name] for name in ("pt", "eta", "phi")}
    columns["part_deta"] = (jets.eflow_eta - jets.eta) * np.sign(jets.eta)
    return columns | {"jet_nparticles": ak.num(jets.eflow_pt)}


def converted_reference_set(jets):
    """As the Particle Transformer's authors store it in Parquet."""
    return ak.Array({"label": jets.is_top, "jet_mass": jets.mass, **_kinematic_columns(jets)})


def jetclass_columns(jets, signal="Tbqq"):
    columns = _kinematic_columns(jets)
    columns["part_charge"] = ak.values_astype(jets.eflow_charge, np.float32)
    for code, flag in enumerate(FLAGS, 1):
        columns[f"part_is{flag}"] = ak.values_astype(jets.eflow_kind == code, np.int32)
    for name in ("d0", "dz"):
        columns[f"part_{name}val"] = jets[f"eflow_{name}"]
        columns[f"part_{name}err"] = jets[f"eflow_{name}_error"]
    classes = np.where(ak.to_numpy(jets.is_top), signal, "QCD")
    columns |= {f"label_{name}": classes == name for name in JETCLASS_CLASSES}
    return columns | {"label_QCD": columns["label_QCD"].astype(np.float32)}


def write_tree(path, columns):
    with uproot.recreate(path) as file:
        file.mktree("tree", {name: ak.type(each).content for name, each in columns.items()})
        file["tree"].extend(columns)
    return path
