"""How the public functions are told which Delphes files to read."""

import os

from toptag._base import input_files
from toptag.arguments import Paths, as_list


def event_files(events: Paths) -> list[str]:
    """The files that paths, URLs, patterns and text files of these stand for, in the order given.

    They are no `Path`s, which would collapse the "//" of a URL, and may end in ":tree".
    """
    return [os.fsdecode(name) for name in input_files(as_list(events))]
