"""`import`: the authors' released models as ordinary taggers."""

import hashlib
from pathlib import Path
from xml.etree import ElementTree

from toptag._base import BDT_FILE, NETWORK_INPUT, Error, JetDefinition, PendingOutput
from toptag.arguments import PathLike, Window, checked_window
from toptag.extensions import needs_root, require_torch
from toptag.formats.manifest import BdtEntry, Manifest, NetworkEntry
from toptag.nn.kinds import NETWORKS, released_kind
from toptag.paper import RADII
from toptag.taggers.tagger import Tagger
from toptag.taggers.variants import FEATURE_SETS, Variant, variant_named
from toptag.training.released_files import released_files
from toptag.training.task import Task


def import_released(
    weights: PathLike, *, name: str, pt: Window, output: PathLike, stack: PathLike | None = None
) -> Tagger:
    """Make a tagger of the released network `weights`, which were trained for the bin `pt`.

    `name` is the network's, such as "gnn-trck". `stack` is the TMVA weights file of the BDT on top
    of it. `weights` may also be a clone of the authors' repository, and `name` then a stack's.
    The tagger has no working points until it is calibrated.
    """
    named = variant_named(name)
    window = checked_window(pt)
    if window not in RADII:
        bins = ", ".join(f"{low:g} {high:g}" for low, high in RADII)
        raise Error(
            f"The paper has no bin {window[0]:g}-{window[1]:g} GeV. Give --pt as one of: {bins}."
        )
    if Path(weights).is_dir():
        weights, released_stack = released_files(Path(weights), named.name, window)
        stack = stack or released_stack
    if named.network is None or (named.bdt and stack is None):
        networks = " ".join(kind.name for kind in NETWORKS)
        raise Error(
            f"Cannot import {name} so. Name a network ({networks}), and add --stack for a BDT."
        )
    kind = released_kind(named.network)
    require_torch("Importing a network")
    from toptag.nn.released import load_released
    from toptag.nn.storage import save_network

    with PendingOutput(output) as folder:
        folder.mkdir()
        network = load_released(kind, Path(weights))
        provenance = {"network": _origin(Path(weights))}
        bdt = None
        if stack is not None:
            bdt = _import_stack(Path(stack), folder / BDT_FILE)
            provenance["bdt"] = _origin(Path(stack))
        save_network(network, folder)
        task, views = Task(), list({"eflow", named.network.view})
        Manifest.new(
            name=Variant(named.network, FEATURE_SETS[0] if bdt else None).name,
            jets=JetDefinition(pt=window, radius=RADII[window], views=views),
            **task.manifest_entries,
            network=NetworkEntry(inputs=kind.inputs, outputs=task.classes[network.outputs]),
            bdt=bdt,
            provenance=provenance,
        ).write(folder)
    return Tagger(output)


def _origin(path: Path) -> dict[str, str]:
    return {"imported": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


def _import_stack(source: Path, target: Path) -> BdtEntry:
    """Copy the stack's BDT, with its cuts on btag moved from -1 or 1 to our 0 or 1."""
    with needs_root("Importing a BDT"):
        from toptag._core import Bdt

    inputs = Bdt(source).inputs
    expected = [*FEATURE_SETS[0].features, NETWORK_INPUT]
    if inputs != expected:
        raise Error(
            f"{source}: its inputs are {' '.join(inputs)}, not {' '.join(expected)}. "
            "Give the weights file of one of the authors' stacks."
        )
    document = ElementTree.parse(source)
    for variable in document.iterfind("Variables/Variable[@Expression='btag']"):
        if float(variable.get("Min", 0)) < 0:
            variable.set("Min", "0")
            for node in document.iterfind(f".//Node[@IVar='{inputs.index('btag')}']"):
                node.set("Cut", f"{(float(node.attrib['Cut']) + 1) / 2:.16e}")
    document.write(target, xml_declaration=True)
    return BdtEntry(inputs=tuple(inputs), ranking={})
