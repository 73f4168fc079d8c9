"""Where the installed headers, libraries, macros and cards are."""

import shlex
from pathlib import Path

from toptag import _kernels
from toptag.extensions import needs_root

# In an editable installation, only the compiled parts lie beside these.
HOME = Path(_kernels.__file__).parent
FOLDERS = {
    "include": HOME / "include",
    "lib": HOME / "lib",
    "cmake": HOME / "lib" / "cmake" / "toptag",
    "macros": HOME / "macros",
    "cards": HOME / "cards",
}
SEARCH_PATHS = {
    "ROOT_INCLUDE_PATH": "include",
    "ROOT_LIBRARY_PATH": "lib",
    "CMAKE_PREFIX_PATH": "cmake",
}


def shell_setup() -> str:
    """Shell commands after which ROOT and CMake find toptag."""
    return "\n".join(
        f'export {variable}={shlex.quote(str(FOLDERS[name]))}"${{{variable}:+:${variable}}}"'
        for variable, name in SEARCH_PATHS.items()
    )


def declare_in_root() -> None:
    """Make toptag's C++ interface available as `ROOT.toptag`."""
    with needs_root("Using toptag from PyROOT"):
        import ROOT

        import toptag._core  # noqa: F401

    ROOT.gInterpreter.AddIncludePath(str(FOLDERS["include"]))
    ROOT.gSystem.AddDynamicPath(str(FOLDERS["lib"]))
    ROOT.gInterpreter.Declare("#include <toptag/toptag.hpp>\n#include <toptag/dataframe.hpp>")
