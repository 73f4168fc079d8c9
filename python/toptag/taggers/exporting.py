"""`export`: a tagger's network as an ONNX file."""

from pathlib import Path

from toptag._base import BDT_FILE, ONNX_FILE, Error, PendingOutput, require_file_name
from toptag.arguments import PathLike
from toptag.taggers.tagger import load


def export(tagger: PathLike, *, output: PathLike) -> Path:
    """Write the tagger's network to `output`. Of a stack, that is the first stage alone."""
    source = load(tagger)
    if source.manifest.network is None:
        raise Error(
            f"{source.path}: a {source.name} has no network to export. "
            f"TMVA's Reader loads its {BDT_FILE}."
        )
    require_file_name(output)
    with PendingOutput(output) as pending:
        pending.write_bytes(source.folder.file(ONNX_FILE))
    return Path(output)
