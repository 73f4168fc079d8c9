"""`info`: what a Delphes file, a jet file or a tagger holds."""

import json
from pathlib import Path
from typing import Any

from toptag._kernels import tagger_folder
from toptag.arguments import PathLike
from toptag.extensions import needs_root
from toptag.jets.storage import JetFile, open_root_file
from toptag.taggers.manifest import Manifest


def info(path: PathLike) -> dict[str, Any]:
    """Describe `path` in plain JSON types. The entry "kind" says what it is."""
    path = Path(path) if Path(path).is_file() else tagger_folder(path)
    if path.is_dir():
        return {"kind": "tagger"} | Manifest.read(path).model_dump(mode="json", exclude={"files"})
    with open_root_file(path) as file:
        if "jets" in file:
            record = JetFile(path).record
            return {"kind": "jet file"} | record.model_dump(mode="json", exclude={"checksums"})
        if "toptag" in file:
            tree = file["toptag"]
            return {"kind": "friend file", "events": tree.num_entries, "branches": tree.keys()}
    with needs_root("Reading Delphes files"):
        from toptag import _core

    events, branches, generation = _core.delphes_contents(path)
    return {
        "kind": "Delphes file",
        "events": events,
        "branches": [name if kind in (name, "") else f"{name} ({kind})" for name, kind in branches],
        "generation": json.loads(generation),
    }
