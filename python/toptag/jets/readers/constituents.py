"""The fields of constituents that come as arrays, checked and without their padding."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from toptag._base import KINDS, Error
from toptag.arrays import Column
from toptag.jets.readers.values import Lists, lists, require_one_shape

IMPACT_PARAMETERS = ("d0", "dz", "d0_error", "dz_error")
CHARGED_KINDS = [KINDS.index(name) for name in ("charged hadron", "electron", "muon")]


def _check_names(names: set[str], view: str) -> None:
    if ("charge" in names) == (view == "tower"):
        raise Error(
            "eflow constituents need a charge, and towers have none. Check charge and view."
        )
    if view == "tower" and (extra := names - {"pt", "eta", "phi"}):
        raise Error(f"Towers have no {min(extra)}. Leave it out, or give charge and view='eflow'.")
    if {"kind", "pid"} <= names:
        raise Error("kind follows from pid. Give only one of them.")
    if 0 < len(absent := set(IMPACT_PARAMETERS) - names) < len(IMPACT_PARAMETERS):
        raise Error(
            f"The impact parameters lack {' and '.join(sorted(absent))}. Give d0 and dz with both "
            "their errors, or none of the four."
        )


def _kinds_of(pid: Column, charge: Column) -> Column:
    from toptag._core import kind_of

    if not ((pid == np.round(pid)) & (abs(pid) < 2**31)).all():
        raise Error("pid must hold PDG ids, which are whole numbers.")
    return kind_of(pid, charge)


def _check_kinds(kind: Column, charge: Column) -> None:
    if not np.isin(kind, range(1, len(KINDS))).all():
        choices = ", ".join(f"{name!r} ({code})" for code, name in enumerate(KINDS) if code)
        raise Error(
            f"kind must be one of {choices} for each constituent. Give PDG ids as pid, and leave "
            "kind out if it is unknown."
        )
    if (np.isin(kind, CHARGED_KINDS) != (charge != 0)).any():
        raise Error(
            "kind and charge disagree: charged hadrons, electrons and muons have a charge, and "
            "the others have none. Check the codes of kind, or give its names."
        )


def _measured(fields: Mapping[str, Lists]) -> dict[str, Lists]:
    """The impact parameters, with all four 0 but for tracks that have them and their errors."""
    given = {name: fields[name] for name in IMPACT_PARAMETERS}
    known = (fields["charge"].values != 0) & (given["d0_error"].values > 0)
    known &= given["dz_error"].values > 0
    for each in given.values():
        known &= ~(each.missing | np.isnan(each.values))
    for name, each in given.items():
        if (abs(each.values[known]) > np.finfo(np.float32).max).any():
            raise Error(f"{name} has an infinite value. Give that track errors of 0.")
    return {
        name: each._replace(values=np.where(known, each.values, 0)) for name, each in given.items()
    }


def checked_constituents(given: Mapping[str, Any], view: str) -> dict[str, Lists]:
    """By the names of a jet file's fields."""
    _check_names(set(given), view)
    fields = {name: lists(name, given[name], KINDS if name == "kind" else ()) for name in given}
    if not len(fields["pt"].counts):
        raise Error("pt holds no jets.")
    require_one_shape(fields)
    real = fields["pt"].values != 0
    fields = {name: each.kept(real) for name, each in fields.items()}
    for name, each in fields.items():
        if name not in IMPACT_PARAMETERS and each.missing.any():
            raise Error(f"{name} is None where pt is not. Give it for each constituent.")
    if view == "tower":
        return fields
    charge = fields["charge"].values
    if not np.isin(charge, range(-3, 4)).all():
        raise Error("charge must hold whole numbers from -3 to 3.")
    if pid := fields.pop("pid", None):
        fields["kind"] = pid._replace(values=_kinds_of(pid.values, charge))
    elif "kind" in fields:
        _check_kinds(fields["kind"].values, charge)
    return fields | _measured(fields) if "d0" in fields else fields
