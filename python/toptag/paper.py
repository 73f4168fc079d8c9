"""Facts of Sahu and Ghosh, arXiv:2309.01568."""

RADII: dict[tuple[float, float], float] = {
    (300, 500): 1.2,
    (500, 700): 1.2,
    (700, 900): 0.8,
    (900, 1100): 0.8,
    (1100, 1300): 0.8,
    (1300, 1500): 0.8,
}
"""The jet radius of each of its six pT bins."""
