"""Where the installed headers, libraries, macros and cards are."""

import shlex
from pathlib import Path

from toptag import _base
from toptag.extensions import needs_root

# In an editable installation, only the compiled parts lie beside these.
HOME = Path(_base.__file__).parent
FOLDERS = {
    "include": HOME / "include",
    "lib": HOME / "lib",
    "cmake": HOME / "lib" / "cmake" / "toptag",
    "macros": HOME / "macros",
    "cards": HOME / "cards",
}


def shell_setup() -> str:
    """Shell commands after which ROOT and CMake find toptag."""
    quoted = {name: shlex.quote(str(folder)) for name, folder in FOLDERS.items()}
    prepended = (
        f'export {variable}={quoted[name]}"${{{variable}:+:${variable}}}"\n'
        for variable, name in (("ROOT_INCLUDE_PATH", "include"), ("CMAKE_PREFIX_PATH", "cmake"))
    )
    return "".join(prepended) + f"export TOPTAG_LIBRARY_PATH={quoted['lib']}"


def declare_in_root() -> None:
    """Make toptag's C++ interface available as `ROOT.toptag`."""
    with needs_root("Using toptag from PyROOT"):
        import ROOT

        import toptag._core  # noqa: F401

    ROOT.gInterpreter.AddIncludePath(str(FOLDERS["include"]))
    ROOT.gInterpreter.Declare(f'#pragma cling add_library_path("{FOLDERS["lib"]}")')
    ROOT.gInterpreter.Declare("#include <toptag/toptag.hpp>\n#include <toptag/dataframe.hpp>")
