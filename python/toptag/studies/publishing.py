"""Puts a run's outputs into the study's folder, which the user may also keep files in."""

import hashlib
import json
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from toptag._base import Error
from toptag.studies.results import RESULTS_FILE
from toptag.studies.unlisted_outputs import recognise_outputs

LIST_FILE = "study-outputs.json"
Signatures = Mapping[str, list[str]]
"""By path inside the folder: the contents that the study may have left there."""


def publish(draft: Path, folder: Path, inputs: Collection[Path] = ()) -> None:
    """Move the files and links of `draft` into `folder`, in place of the last run's.

    Only what is still as the study wrote it is replaced or removed, and no link among `inputs`.
    results.json goes first and comes last, so where it is, the other outputs are of the same run.
    """
    new = _signatures(draft, (p for p in draft.rglob("*") if p.is_symlink() or p.is_file()))
    old = _read_list(folder, draft)
    intact = {name for name in old if _signature(folder / name) in old[name]}
    edited = {name for name in old if name not in intact and _exists(folder / name)}
    # An edit stands for as long as the study has nothing new to say in that file.
    to_write = [name for name in new if not (name in edited and old[name] == new[name])]
    if obstacles := sorted({p for n in to_write for p in _obstacles(folder, n, new[n], intact)}):
        causes = (f"{path}: the study did not write this, or you changed it." for path in obstacles)
        raise Error(
            "\n".join(causes) + "\nThe study needs the name for its new results. Rename or remove "
            "what is there, and run it again. Its steps are kept, and no output has changed."
        )

    # Wherever a kill falls, the list holds what is in the folder.
    both = {name: sorted({*old.get(name, ()), *new.get(name, ())}) for name in (*old, *new)}
    _write_list(both | {name: old[name] for name in edited}, folder, draft)
    if RESULTS_FILE in to_write:
        (folder / RESULTS_FILE).unlink(missing_ok=True)
    needed = {name for name in intact if _place(folder / name) in map(_place, inputs)}
    for name in intact - new.keys() - needed:
        _remove(folder, name)
    for name in sorted(to_write, key=lambda name: name == RESULTS_FILE):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink(missing_ok=True)
        shutil.move(draft / name, folder / name)
    _write_list({name: old[name] for name in needed} | new, folder, draft)


def _exists(path: Path) -> bool:
    return path.is_symlink() or path.exists()


def _place(path: Path) -> Path:
    """Where a link itself lies."""
    return path.parent.resolve() / path.name


def _signature(path: Path) -> str | None:
    if path.is_symlink():
        return f"link to {path.readlink()}"
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def _signatures(folder: Path, paths: Iterable[Path]) -> dict[str, list[str]]:
    return {str(p.relative_to(folder)): [found] for p in paths if (found := _signature(p))}


def _obstacles(folder: Path, name: str, content: list[str], intact: set[str]) -> Iterator[Path]:
    """What the user would lose if `name` were written."""
    for parent in Path(name).parents:
        if _exists(folder / parent) and not (folder / parent).is_dir():
            yield folder / parent
    if _exists(path := folder / name) and name not in intact and _signature(path) not in content:
        yield path


def _remove(folder: Path, name: str) -> None:
    (folder / name).unlink()
    with suppress(OSError):  # A folder goes with its last file.
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()


def _read_list(folder: Path, draft: Path) -> Signatures:
    if not (path := folder / LIST_FILE).exists():
        return _signatures(folder, recognise_outputs(folder, draft))
    try:
        return {name: list(each) for name, each in json.loads(path.read_bytes()).items()}
    except (ValueError, AttributeError, TypeError):
        raise Error(f"{path}: this list is damaged. Remove it, and run the study again.") from None


def _write_list(signatures: Signatures, folder: Path, draft: Path) -> None:
    (draft / LIST_FILE).write_text(json.dumps(signatures, indent=1, sort_keys=True) + "\n")
    (draft / LIST_FILE).replace(folder / LIST_FILE)
