"""A tagger's rate maps as correctionlib's JSON (schema 2), and as CSV."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from toptag.formats.rate_maps import RateCurve, RateMaps

CATEGORIES = {
    "inputs": "What the tagger read: both, tracks, btags or neither",
    "working_point": "tight, medium or loose",
    "origin": "qcd, or a particle in the jet, with _contained if all its decay products are too",
}


def systematics(curve: RateCurve) -> dict[str, Sequence[float]]:
    """Up is the higher rate. A generator's difference is mirrored to give both."""
    found: dict[str, Sequence[float]] = {
        "nominal": curve.rates,
        "stat_up": curve.highs,
        "stat_down": curve.lows,
    }
    for name, ratio in curve.variations.items():
        factor = max(ratio, 1 / ratio)
        found[f"{name}_up"] = [float(f"{min(rate * factor, 1):.3g}") for rate in curve.rates]
        found[f"{name}_down"] = [float(f"{rate / factor:.3g}") for rate in curve.rates]
    return found


def _category(name: str, nodes: dict[str, Any]) -> dict[str, Any]:
    content = [{"key": key, "value": node} for key, node in nodes.items()]
    return {"nodetype": "category", "input": name, "content": content}


def _grouped(
    curves: Iterable[RateCurve], key: str, build: Callable[[list[RateCurve]], Any]
) -> dict[str, Any]:
    groups: dict[str, list[RateCurve]] = {}
    for curve in curves:
        groups.setdefault(getattr(curve, key), []).append(curve)
    return {name: build(own) for name, own in groups.items()}


def _tree(curves: list[RateCurve], keys: Sequence[str]) -> dict[str, Any]:
    if keys:
        return _category(keys[0], _grouped(curves, keys[0], lambda own: _tree(own, keys[1:])))
    [curve] = curves
    # The tagger passes no jet outside its pT range.
    binning = {"nodetype": "binning", "input": "pt", "edges": curve.edges, "flow": 0.0}
    return _category(
        "systematic",
        {name: binning | {"content": rates} for name, rates in systematics(curve).items()},
    )


def correctionlib_text(maps: RateMaps, description: str) -> str:
    """One correction for each score."""
    texts = CATEGORIES | {
        "systematic": "nominal, stat_up, stat_down, or a generator's _up or _down"
    }
    inputs = [{"name": name, "type": "string", "description": text} for name, text in texts.items()]
    inputs.append({"name": "pt", "type": "real", "description": "The jet's pT in GeV"})
    trees = _grouped(maps.curves, "score", lambda own: _tree(own, list(CATEGORIES)))
    output = {"name": "rate", "type": "real", "description": "The share of jets that pass"}
    corrections = [
        {"name": score, "version": 1, "inputs": inputs, "output": output, "data": tree}
        for score, tree in trees.items()
    ]
    return json.dumps({"schema_version": 2, "description": description, "corrections": corrections})


def csv_text(maps: RateMaps) -> str:
    """One row for each pT bin. A variation that was not measured has empty cells."""
    keys, text = ["score", *CATEGORIES], io.StringIO()
    columns = dict.fromkeys(name for curve in maps.curves for name in systematics(curve))
    writer = csv.DictWriter(text, [*keys, "pt_low", "pt_high", *columns], lineterminator="\n")
    writer.writeheader()
    for curve in maps.curves:
        rates = systematics(curve)
        for place, (low, high) in enumerate(pairwise(curve.edges)):
            row = {key: getattr(curve, key) for key in keys} | {
                "pt_low": f"{low:g}",
                "pt_high": f"{high:g}",
            }
            writer.writerow(row | {name: values[place] for name, values in rates.items()})
    return text.getvalue()
