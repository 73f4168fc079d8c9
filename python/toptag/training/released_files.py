"""Where the authors' repository, rama726/ML-based-toptaggers, has each released model."""

from pathlib import Path

from toptag._base import Error
from toptag.arguments import Window

NETWORK_FOLDERS = {"cnn-trck": "CNN_trk", "gnn-trck": "GNN_trk"}
STACK_FOLDERS = {"cnn-trck+bdt-calo": "CNNtrk_BDTtow", "gnn-trck+bdt-calo": "GNNtrk_BDTtow"}
RELEASED = (*NETWORK_FOLDERS, *STACK_FOLDERS)


def released_files(clone: Path, name: str, pt: Window) -> tuple[Path, Path | None]:
    """The network's weights, and those of a stack's BDT."""
    if name not in RELEASED:
        raise Error(f"The authors have released no {name}. Choose from: {' '.join(RELEASED)}.")
    low, high = map(int, pt)
    network = NETWORK_FOLDERS[name.partition("+")[0]]
    weights, stack = clone / network / "logs" / f"{low}_{high}" / "best-val-model.pt", None
    if name in STACK_FOLDERS:
        folder = clone / STACK_FOLDERS[name] / f"dataset{low // 100}{high // 100}"
        stack = folder / "weights" / "TMVAClassification_BDT.weights.xml"
    for path in (weights, stack):
        if path and not path.is_file():
            raise Error(
                f"{path}: no such file. Give the top folder of a clone of the GitHub repository "
                "rama726/ML-based-toptaggers."
            )
    return weights, stack
