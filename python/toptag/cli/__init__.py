"""The `toptag` command. Each command imports what it needs when it runs, so --help is quick."""

import gc
import signal
import sys
import warnings
from typing import Annotated

import typer

from toptag._base import Error
from toptag.cli import config, demo, events, generate, study, taggers
from toptag.cli.options import JetListCommand

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    generate.generate,
    events.extract,
    taggers.train,
    taggers.calibrate,
    taggers.evaluate,
    events.tag,
    study.study,
    taggers.export,
    events.info,
    config.config,
    demo.demo,
):
    app.command(cls=JetListCommand)(command)
app.command("import")(taggers.import_released)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("toptag"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Boosted-top tagging for Delphes files."""


def main() -> None:
    # Batch systems end jobs with SIGTERM; unwinding removes the partial output.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    gc.set_threshold(100_000)  # Collections otherwise take a quarter of the time of imports.
    warnings.formatwarning = lambda message, *_, **__: f"toptag: warning: {message}\n"
    try:
        app()
    except (Error, OSError) as problem:
        sys.exit(f"toptag: error: {problem}")
