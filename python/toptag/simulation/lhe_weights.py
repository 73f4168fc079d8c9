"""The cross section of an LHE file, from its init block or from its weights."""

import math
from collections import Counter, defaultdict

from toptag._base import Error
from toptag.simulation.lhe_format import Event, Header

# What generators write in the init block when they leave the cross section to the weights.
PLACEHOLDERS = (-1.0, 0.0)
# The stated value is the more precise one, so it stands unless the weights clearly contradict it.
STANDARD_ERRORS, RELATIVE_SLACK = 5, 1e-3


class Weights:
    """Sums over the events of one file."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._counts: Counter[int] = Counter()
        self._sums: defaultdict[int, float] = defaultdict(float)
        self._squares = self._trials = 0.0
        self._only_signs = True

    def add(self, event: Event) -> None:
        self._counts[event.process] += 1
        self._sums[event.process] += event.weight
        self._squares += event.weight**2
        self._trials += event.trials or 0
        self._only_signs &= abs(event.weight) == 1

    def xsec(self) -> float:
        """In pb."""
        total, count = sum(self._sums.values()), self._counts.total()
        if self._trials and not self._only_signs:  # Sherpa, whose init block says nothing.
            return total / self._trials
        stated = sum(xsec for _, xsec in self._header.xsecs)
        is_stated = any(xsec not in PLACEHOLDERS for _, xsec in self._header.xsecs)
        if not self._are_picobarns():
            if not is_stated:
                raise Error(
                    "neither its init block nor its weights give a cross section. Write it, in pb, "
                    "as the first number on the init block's second line."
                )
            return stated
        mean = total / count
        error = math.sqrt(max(self._squares / count - mean**2, 0) / count)
        measured = sum(self._process_means().values()) if self._header.strategy == 1 else mean
        agrees = abs(stated - measured) <= STANDARD_ERRORS * error + RELATIVE_SLACK * abs(stated)
        # Some generators make the weights add up to the cross section, and do not say so.
        adds_up = math.isclose(stated, total, rel_tol=RELATIVE_SLACK)
        return stated if is_stated and (agrees or adds_up) else measured

    def process_factors(self) -> dict[int, float]:
        """What each process's weights need to be multiplied by, to give it its due share.

        With IDWTUP 1 and 2 the shower is meant to mix the processes, so their numbers of events
        in the file mean nothing.
        """
        if self._header.strategy > 2 or len(self._counts) == 1:
            return {}
        due = self._process_means() if self._are_picobarns() else dict(self._header.xsecs)
        if unlisted := sorted(self._counts.keys() - due.keys()):
            raise Error(f"its init block lacks the process {unlisted[0]} of its events. Add it.")
        count = self._counts.total()
        return {each: due[each] * count / total for each, total in self._sums.items() if total}

    def _are_picobarns(self) -> bool:
        """Whether the mean weight is a cross section."""
        return (
            self._header.strategy in (1, 4)
            and not self._only_signs
            and self._header.run_card.get("event_norm") not in ("sum", "unity")
        )

    def _process_means(self) -> dict[int, float]:
        return {process: total / self._counts[process] for process, total in self._sums.items()}
