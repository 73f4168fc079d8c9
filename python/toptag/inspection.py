"""`info`: what a Delphes file, a jet file, a friend file or a tagger holds."""

import json
from pathlib import Path
from typing import Any

from toptag._base import FRIEND_RECORD, Artifact, tagger_folder, upgrade
from toptag.arguments import PathLike
from toptag.extensions import needs_root
from toptag.jets.storage import JetFile, open_root_file
from toptag.taggers.tagger import Tagger, load


def info(path: PathLike) -> dict[str, Any]:
    """Describe `path` in plain JSON types. The entry "kind" says what it is."""
    if isinstance(path, Tagger) or (not Path(path).is_file() and tagger_folder(path).is_dir()):
        return {"kind": "tagger"} | load(path).manifest.model_dump(mode="json", exclude={"files"})
    path = Path(path)
    with open_root_file(path) as file:
        if "jets" in file:
            record = JetFile(path).record.model_dump(mode="json", exclude={"checksums"})
            return {"kind": "jet file", **record.pop("definition"), **record}
        if "toptag" in file:
            tree = file["toptag"]
            found = {"kind": "friend file", "events": tree.num_entries, "branches": tree.keys()}
            if FRIEND_RECORD in file:
                found |= json.loads(upgrade(Artifact.friend_file, str(file[FRIEND_RECORD]), path))
            return found
    with needs_root("Reading Delphes files"):
        from toptag import _core

    events, branches, generation = _core.delphes_contents(path)
    return {
        "kind": "Delphes file",
        "events": events,
        "branches": [name if kind in (name, "") else f"{name} ({kind})" for name, kind in branches],
        "generation": json.loads(generation),
    }
