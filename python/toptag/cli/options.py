"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option
from typer.core import TyperCommand

from toptag._base import JET_CLASSES, require_file_name


def _file_name(text: str) -> Path:
    require_file_name(text)  # A Path drops the "/" that marks a folder.
    return Path(text)


if TYPE_CHECKING:
    Label = str
    Signal = str
else:
    Label, Signal = Literal[tuple(JET_CLASSES)], Literal[tuple(JET_CLASSES)[1:]]
OUTPUT_HELP = "Where to write. It must not exist yet."
OutputFile = Annotated[
    Path, Option("--output", "-o", parser=_file_name, metavar="FILE", help=OUTPUT_HELP)
]
EVENTS_HELP = "Delphes files, root:// URLs, patterns, or text files that list these."
EventFiles = Annotated[list[str], Argument(metavar="EVENTS...", help=EVENTS_HELP)]
JetFiles = Annotated[list[Path], Argument(metavar="JETS...", help="Jet files or patterns.")]
Output = Annotated[Path, Option("--output", "-o", help=OUTPUT_HELP)]
Pt = Annotated[tuple[float, float], Option(metavar="LOW HIGH", help="The jets' pT window in GeV.")]
Threads = Annotated[
    int | None, Option(min=1, help="How many cores to use.  [default: all that are allowed]")
]
BTAG_BRANCH_HELP = "The branch of b-tagged small jets, or 'none'."
BTAG_BIT_HELP = "The bit of BTag that marks them."


class JetListCommand(TyperCommand):
    """Reads `--jets A B` as `--jets A --jets B`, which is what a shell pattern expands to."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for argument in args:
            if spread[-2:-1] == ["--jets"] and not argument.startswith("-"):
                spread.append("--jets")
            spread.append(argument)
        return super().parse_args(ctx, spread)
