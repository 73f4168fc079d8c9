"""Progress bars on stderr, shown only on a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich import progress
from rich.console import Console


@dataclass(frozen=True)
class Bar:
    """Any thread may move it."""

    display: progress.Progress
    task: progress.TaskID

    def advance(self, steps: int) -> None:
        self.display.advance(self.task, steps)

    def update(self, done: int, total: int) -> None:
        self.display.update(self.task, completed=done, total=total)

    def describe(self, description: str) -> None:
        self.display.update(self.task, description=description)


@contextmanager
def progress_bar(description: str, total: int | None = None, shown: bool = True) -> Iterator[Bar]:
    console = Console(stderr=True)
    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=console,
        redirect_stdout=False,
        disable=not (shown and console.is_terminal),
    )
    with display:
        yield Bar(display, display.add_task(description, total=total))
