"""Facts and results of Sahu and Ghosh, arXiv:2309.01568."""

Window = tuple[float, float]

RADII: dict[Window, float] = {
    (300, 500): 1.2,
    (500, 700): 1.2,
    (700, 900): 0.8,
    (900, 1100): 0.8,
    (1100, 1300): 0.8,
    (1300, 1500): 0.8,
}
"""The jet radius of each of its six pT bins."""
MAIN_BIN = ((550, 650), 0.8)

FIGURE_1_RADII = (0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6)
FIGURE_1: dict[Window, tuple[int, ...]] = {
    (300, 500): (0, 2, 15, 40, 58, 70, 78),
    (500, 700): (1, 27, 56, 72, 80, 85, 89),
    (700, 900): (13, 57, 75, 84, 89, 92, 94),
    (900, 1100): (40, 72, 83, 89, 92, 95, 96),
    (1100, 1300): (56, 80, 88, 92, 95, 96, 97),
    (1300, 1500): (67, 85, 91, 95, 96, 97, 98),
}
"""Truth efficiency in %, read off the plot."""

TABLE_2_COLUMNS = (
    ("classifier", "0.7", "pythia"),
    ("classifier", "0.7", "herwig"),
    ("classifier", "0.5", "pythia"),
    ("classifier", "0.5", "herwig"),
    ("top_tagging", "0.7", "pythia"),
    ("top_tagging", "0.5", "pythia"),
)
TABLE_2 = {
    "bdt-calo": (119, 105, 467, 398, 22, 125),
    "cnn-calo": (70, 57, 211, 178, 17, 76),
    "gnn-calo": (139, 106, 444, 341, 24, 139),
    "bdt-trck": (175, 159, 579, 610, 33, 180),
    "cnn-trck": (124, 90, 423, 299, 25, 120),
    "gnn-trck": (311, 214, 1322, 789, 42, 274),
    "cnn-calo+bdt-calo": (176, 175, 682, 619, 31, 179),
    "cnn-calo+bdt-trck": (208, 204, 811, 737, 35, 222),
    "cnn-trck+bdt-calo": (249, 218, 1023, 768, 43, 253),
    "cnn-trck+bdt-trck": (257, 221, 995, 799, 46, 249),
    "gnn-calo+bdt-calo": (260, 241, 969, 842, 43, 261),
    "gnn-calo+bdt-trck": (278, 256, 1141, 894, 52, 281),
    "gnn-trck+bdt-calo": (489, 397, 1641, 1604, 65, 468),
    "gnn-trck+bdt-trck": (493, 399, 1736, 1666, 68, 500),
}

TABLE_3: dict[tuple[Window, float, str, str], int] = {
    ((550, 650), 0.8, "gnn-trck", "classifier"): 1298,
    ((550, 650), 0.8, "gnn-trck", "top_tagging"): 274,
    ((550, 650), 1.2, "gnn-trck", "classifier"): 711,
    ((550, 650), 1.2, "gnn-trck", "top_tagging"): 424,
}

BINNED_TAGGERS = (
    "bdt-calo",
    "bdt-trck",
    "cnn-trck",
    "gnn-trck",
    "cnn-trck+bdt-calo",
    "gnn-trck+bdt-calo",
)
TABLE_4: dict[Window, tuple[int, ...]] = {
    (300, 500): (388, 456, 159, 587, 762, 1413),
    (500, 700): (136, 276, 184, 765, 455, 1178),
    (700, 900): (168, 345, 278, 845, 538, 1409),
    (900, 1100): (79, 247, 256, 971, 466, 1175),
    (1100, 1300): (56, 167, 214, 882, 318, 872),
    (1300, 1500): (39, 127, 217, 877, 273, 850),
}
TABLE_5: dict[Window, tuple[int, ...]] = {
    (300, 500): (95, 119, 54, 121, 157, 250),
    (500, 700): (83, 152, 110, 303, 243, 581),
    (700, 900): (84, 166, 147, 421, 258, 582),
    (900, 1100): (57, 148, 168, 534, 279, 789),
    (1100, 1300): (45, 124, 157, 540, 234, 651),
    (1300, 1500): (34, 101, 167, 609, 217, 662),
}
TABLE_6: dict[Window, tuple[int, ...]] = {
    (300, 500): (22, 25, 16, 27, 30, 35),
    (500, 700): (20, 27, 22, 38, 32, 42),
    (700, 900): (20, 28, 26, 40, 32, 43),
    (900, 1100): (15, 26, 27, 43, 34, 46),
    (1100, 1300): (12, 23, 26, 42, 29, 44),
    (1300, 1500): (10, 21, 25, 42, 29, 43),
}

RANKINGS = {
    "bdt-calo": {
        "mass": 0.7832, "tau32": 0.0878, "btag": 0.0844, "tau21": 0.0272, "tau43": 0.0173,
    },
    "bdt-trck": {
        "mass": 0.247, "sub2_cbeta": 0.0906, "tau32": 0.068, "sub2_ntrk": 0.0558, "dr12": 0.045,
        "tau21": 0.0415, "btag": 0.0412, "sub2_wtrk": 0.0385, "sub1_ntrk": 0.0339,
        "sub1_cbeta": 0.0316, "sub1_wtrk": 0.0312, "dr31": 0.0305, "sub2_wcalo": 0.0302,
        "tau43": 0.0264,
    },
    "cnn-calo+bdt-calo": {
        "mass": 0.3818, "score": 0.2685, "tau21": 0.1071, "tau32": 0.1008, "btag": 0.076,
        "tau43": 0.0656,
    },
    "cnn-trck+bdt-calo": {
        "mass": 0.3625, "score": 0.309, "tau21": 0.099, "tau32": 0.09, "btag": 0.0714,
        "tau43": 0.0676,
    },
    "cnn-calo+bdt-trck": {
        "mass": 0.1811, "score": 0.1328, "sub2_wcalo": 0.0814, "dr12": 0.05, "sub2_ntrk": 0.0493,
        "sub2_wtrk": 0.0462, "tau32": 0.0434, "btag": 0.03918, "sub1_wtrk": 0.03639,
        "tau21": 0.03602,
    },
    "cnn-trck+bdt-trck": {
        "mass": 0.1801, "score": 0.1554, "dr12": 0.0793, "sub2_wcalo": 0.042, "btag": 0.03857,
        "tau32": 0.03797, "sub2_ntrk": 0.03731, "sub2_wtrk": 0.03452, "tau21": 0.03169,
        "sub1_cbeta": 0.03011,
    },
    "gnn-calo+bdt-calo": {
        "mass": 0.3458, "score": 0.322, "tau21": 0.103, "tau32": 0.094, "btag": 0.0693,
        "tau43": 0.0646,
    },
    "gnn-trck+bdt-calo": {
        "score": 0.3517, "mass": 0.3142, "tau21": 0.0968, "tau32": 0.093, "btag": 0.075,
        "tau43": 0.069,
    },
    "gnn-calo+bdt-trck": {
        "mass": 0.1696, "score": 0.1652, "sub2_wcalo": 0.067, "dr12": 0.0568, "sub2_wtrk": 0.0438,
        "sub2_ntrk": 0.0407, "sub1_wtrk": 0.03836, "btag": 0.03775, "tau32": 0.0369,
        "tau21": 0.0311,
    },
    "gnn-trck+bdt-trck": {
        "score": 0.1889, "mass": 0.1624, "dr12": 0.0755, "btag": 0.0408, "sub2_wcalo": 0.0354,
        "tau32": 0.0351, "sub2_wtrk": 0.03265, "tau21": 0.0321, "sub1_cbeta": 0.03,
        "sub1_wtrk": 0.02931,
    },
}  # fmt: skip
"""Tables 7 to 12, which list only the highest of many inputs."""


def _binned(
    table: dict[Window, tuple[int, ...]], pt: Window, radius: float, tagger: str
) -> int | None:
    if RADII.get(pt) != radius or tagger not in BINNED_TAGGERS:
        return None
    return table[pt][BINNED_TAGGERS.index(tagger)]


def rejection(
    pt: Window, radius: float, tagger: str, kind: str, efficiency: str, shower: str = "pythia"
) -> int | None:
    """The paper's value, if it has one. `kind` is "classifier" or "top_tagging"."""
    column = (kind, efficiency, shower)
    if (pt, radius) == MAIN_BIN and tagger in TABLE_2 and column in TABLE_2_COLUMNS:
        return TABLE_2[tagger][TABLE_2_COLUMNS.index(column)]
    if (efficiency, shower) != ("0.5", "pythia"):
        return None
    binned = _binned(TABLE_4 if kind == "classifier" else TABLE_5, pt, radius, tagger)
    return TABLE_3.get((pt, radius, tagger, kind), binned)


def efficiency_at_1000(pt: Window, radius: float, tagger: str) -> int | None:
    return _binned(TABLE_6, pt, radius, tagger)


def truth_efficiency(pt: Window, radius: float) -> int | None:
    return dict(zip(FIGURE_1_RADII, FIGURE_1.get(pt, ()), strict=False)).get(radius)
