"""Writes our own taggers as the paper's authors laid out the files that they released."""

from collections import OrderedDict
from xml.etree import ElementTree

import torch
from safetensors.torch import load_file

# Their name of each layer, by ours.
RESNET_BLOCK = {
    "first.conv": "net.0",
    "first.norm": "net.1",
    "second.conv": "net.3",
    "second.norm": "net.4",
    "shortcut": "downsample",
}
LORENTZNET_BLOCK = {
    "pair": "phi_e.0",
    "pair_norm": "phi_e.1",
    "message": "phi_e.3",
    "update.0": "phi_h.0",
    "update.1": "phi_h.1",
    "update.3": "phi_h.3",
    "shift_hidden": "phi_x.0",
    "shift": "phi_x.2",
    "gate": "phi_m.0",
}
LAYERS = {
    "cnn-trck": {"stem.conv": "input_net.0", "stem.norm": "input_net.1", "head": "output_net.2"}
    | {
        f"blocks.{block}.{ours}": f"blocks.{block}.{theirs}"
        for block in range(9)
        for ours, theirs in RESNET_BLOCK.items()
    },
    "gnn-trck": {"embedding": "embedding", "head.0": "graph_dec.0", "head.3": "graph_dec.3"}
    | {
        f"blocks.{block}.{ours}": f"LGEBs.{block}.{theirs}"
        for block in range(6)
        for ours, theirs in LORENTZNET_BLOCK.items()
    },
}


def write_weights(tagger, path):
    """A Torch state dictionary, as saved from within DistributedDataParallel."""
    state = OrderedDict()
    for name, values in load_file(tagger.path / "weights.safetensors").items():
        layer, _, part = name.rpartition(".")
        key = f"module.{LAYERS[tagger.name][layer]}.{part}"
        state[key] = values.long() if part == "num_batches_tracked" else values
    torch.save(state, path)
    return path


def write_stack(tagger, path):
    """TMVA's weights file, for a btag that is -1 or 1 where ours is 0 or 1."""
    document = ElementTree.parse(tagger.path / "bdt.xml")
    btag = document.find("Variables/Variable[@Expression='btag']")
    btag.set("Min", "-1.00000000e+00")
    for node in document.iter("Node"):
        if node.get("IVar") == btag.get("VarIndex"):
            node.set("Cut", f"{2 * float(node.get('Cut')) - 1:.16e}")
    document.write(path, xml_declaration=True)
    return path
