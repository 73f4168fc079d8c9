"""Tells the files of public sets from Delphes files, for which it imports no NumPy or uproot."""

from contextlib import suppress
from pathlib import Path

from toptag._base import Error

TREE, BRANCH = "tree", "part_px"
SIGNATURES = {b"\x89HDF": "HDF5", b"PAR1": "Parquet", b"root": "ROOT"}


def table_path(name: str) -> Path:
    """`name` without the tree that it may end in."""
    return Path(name if Path(name).exists() else name.removesuffix(f":{TREE}"))


def _has_jetclass_tree(path: Path) -> bool:
    from toptag._core import may_have_branch

    if not may_have_branch(path, TREE, BRANCH):
        return False
    from toptag.jets.readers.tables import open_table

    with open_table(path, "ROOT") as table:
        return BRANCH in table.columns


def table_format(name: str) -> str | None:
    """The format of a file on disk that may hold one row for each jet. None for any other."""
    try:
        path = table_path(name)
        if not path.is_file():  # Reading a pipe would block.
            raise Error(f"{name}: no such file on this machine. Check the path.")
        with path.open("rb") as file:
            found = SIGNATURES.get(file.read(4))
    except OSError as problem:
        raise Error(f"{name}: cannot be opened ({problem.strerror}). Check the path.") from None
    return None if found == "ROOT" and not _has_jetclass_tree(path) else found


def is_jet_table(name: str) -> bool:
    """What is wrong with an unreadable file is left for its reader to say."""
    with suppress(Error):
        return table_format(name) is not None
    return False
