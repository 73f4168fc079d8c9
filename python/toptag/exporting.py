"""`export`: a tagger's network as an ONNX file."""

import shutil
from pathlib import Path

from toptag._kernels import Error, PendingOutput
from toptag.arguments import PathLike
from toptag.taggers.manifest import BDT_FILE, ONNX_FILE
from toptag.taggers.tagger import load


def export(tagger: PathLike, *, output: PathLike) -> Path:
    """Write the tagger's network to `output`. Of a stack, that is the first stage alone."""
    source = load(tagger)
    if source.variant.network is None:
        raise Error(
            f"{source.path}: a {source.name} has no network to export. "
            f"TMVA's Reader loads its {BDT_FILE}."
        )
    with PendingOutput(output) as pending:
        shutil.copyfile(source.path / ONNX_FILE, pending)
    return Path(output)
