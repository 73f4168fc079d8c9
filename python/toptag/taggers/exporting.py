"""`export`: a tagger's network as an ONNX file, or its rate maps."""

from pathlib import Path

from toptag._base import BDT_FILE, ONNX_FILE, Error, PendingOutput, require_file_name
from toptag.arguments import PathLike
from toptag.formats.rate_maps import RATES_FILE, RateMaps
from toptag.taggers.map_files import correctionlib_text, csv_text
from toptag.taggers.tagger import Tagger, load

MAP_ENDINGS = (".json", ".csv")


def export(tagger: PathLike, *, output: PathLike) -> Path:
    """Write the tagger's efficiency and mistag maps, or its network, to `output`.

    A name that ends in .json gets the maps for correctionlib, and one in .csv gets them as a table.
    Any other gets the network as an ONNX model. Of a stack, that is the first stage alone.
    """
    source, ending = load(tagger), Path(output).suffix.lower()
    content = _maps(source, ending).encode() if ending in MAP_ENDINGS else _network(source)
    require_file_name(output)
    with PendingOutput(output) as pending:
        pending.write_bytes(content)
    return Path(output)


def _network(tagger: Tagger) -> bytes:
    if tagger.manifest.network is None:
        raise Error(
            f"{tagger.path}: a {tagger.name} has no network to export. TMVA's Reader loads its "
            f"{BDT_FILE}. For its rate maps, name a .json or .csv file."
        )
    return tagger.folder.file(ONNX_FILE)


def _maps(tagger: Tagger, ending: str) -> str:
    if RATES_FILE not in tagger.manifest.files:
        raise Error(
            f"{tagger.path}: its rates have not been measured. Export the result of "
            "'toptag calibrate' on it."
        )
    maps = RateMaps.unpack(tagger.folder.file(RATES_FILE))
    if ending == ".csv":
        return csv_text(maps)
    return correctionlib_text(
        maps, f"Tag rates of toptag's {tagger.name} for R = {tagger.radius:g}"
    )
