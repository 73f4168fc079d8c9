"""`toptag config`."""

from typing import Annotated

from typer import Argument, BadParameter, Option

from toptag.installation import FOLDERS, shell_setup


def config(
    name: Annotated[str | None, Argument(help=f"Print only one of: {', '.join(FOLDERS)}.")] = None,
    shell: Annotated[
        bool, Option("--shell", help="Print commands after which ROOT and CMake find toptag.")
    ] = False,
) -> None:
    """Show where the headers, libraries, CMake files, macros and cards are."""
    if shell:
        print(shell_setup())
    elif name is None:
        print("\n".join(f"{each}: {folder}" for each, folder in FOLDERS.items()))
    elif name in FOLDERS:
        print(FOLDERS[name])
    else:
        raise BadParameter(f"choose from: {', '.join(FOLDERS)}.")
