"""`info`: what a Delphes file, a jet file, a friend file or a tagger holds."""

import json
from pathlib import Path
from typing import Any

from toptag._base import FRIEND_RECORD, Artifact, stands_for_several, tagger_folder, upgrade
from toptag.arguments import PathLike
from toptag.event_files import event_files
from toptag.extensions import needs_root
from toptag.jets.storage import JetFile, open_root_file
from toptag.taggers.tagger import Tagger, load


def info(path: PathLike) -> dict[str, Any]:
    """Describe `path` in plain JSON types. The entry "kind" says what it is.

    Delphes files can be named in all the ways that `extract` and `tag` take.
    """
    if isinstance(path, Tagger) or (not Path(path).is_file() and tagger_folder(path).is_dir()):
        return {"kind": "tagger"} | load(path).manifest.model_dump(mode="json", exclude={"files"})
    names = event_files(path)
    if stands_for_several(path):
        files = [{"path": _without_token(name), **_delphes_file(name)} for name in names]
        return {
            "kind": "Delphes files",
            "events": sum(file["events"] for file in files),
            "files": [{key: file[key] for key in ("path", "tree", "events")} for file in files],
        }
    return _own_file(Path(names[0])) or _delphes_file(names[0])


def _without_token(name: str) -> str:
    return name.partition("?")[0] if "://" in name else name


def _own_file(path: Path) -> dict[str, Any] | None:
    """A jet file or a friend file, which toptag reads from disks only."""
    if not path.is_file():
        return None
    with open_root_file(path) as file:
        if "toptag" not in file:
            return None
        if "jets" in file:
            record = JetFile(path).record.model_dump(mode="json", exclude={"checksums"})
            return {"kind": "jet file", **record.pop("definition"), **record}
        tree = file["toptag"]
        found = {"kind": "friend file", "events": tree.num_entries, "branches": tree.keys()}
        if FRIEND_RECORD in file:
            found |= json.loads(upgrade(Artifact.friend_file, str(file[FRIEND_RECORD]), path))
        return found


def _delphes_file(name: str) -> dict[str, Any]:
    with needs_root("Reading Delphes files"):
        from toptag import _core

    events, branches, generation, tree = _core.delphes_contents(name)
    return {
        "kind": "Delphes file",
        "tree": tree,
        "events": events,
        "branches": [name if kind in (name, "") else f"{name} ({kind})" for name, kind in branches],
        "generation": json.loads(generation),
    }
