"""How the public functions are told which Delphes files to read."""

import os
from pathlib import Path

from toptag.arguments import Paths, as_list, expand_paths


def event_files(events: Paths) -> list[str]:
    """The names that the C++ core opens, in the order given."""
    return [os.fspath(path) for path in expand_paths(events)]


def stands_for_several(events: Paths) -> bool:
    """Whether the number of files depends on what is on the disk, as that of a pattern does."""
    return expand_paths(events) != list(map(Path, as_list(events)))
