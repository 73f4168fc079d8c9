"""Plots of what a network reads, and of how it learnt."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from toptag._base import IMAGE_SIDE, IMAGE_STEPS, JetBatch
from toptag.arrays import Floats
from toptag.formats.classes import noun_of
from toptag.formats.manifest import Epoch, Merit, best_epoch
from toptag.jets.pool import Pool
from toptag.report.page import Page
from toptag.report.style import COLOURS, panels

IMAGES_AT_ONCE = 256
MOST_IMAGES = 50_000


def mean_image(jets: JetBatch, weights: Floats, step: int) -> Floats:
    """The weighted mean over jets and channels."""
    total = np.zeros(IMAGE_SIDE**2)
    for batch in np.array_split(np.arange(len(jets)), len(jets) // IMAGES_AT_ONCE + 1):
        images = jets.take(batch).images(step)
        shares = (weights[batch] / weights.sum()).astype(np.float32)
        total += (shares @ images.reshape(len(batch), -1)).reshape(-1, len(total)).mean(axis=0)
    return total.reshape(IMAGE_SIDE, IMAGE_SIDE)


def mean_images(pool: Pool, view: str) -> Figure:
    radius = pool.definition.radius
    masks = {noun_of(pool.signal).capitalize(): pool.contained, "QCD": pool.background}
    masks = {name: mask for name, mask in masks.items() if mask.any()}
    figure, grid = panels(len(masks), len(IMAGE_STEPS), (3.4, 3.1), sharex=True, sharey=True)
    for row, (name, mask) in zip(grid, masks.items(), strict=True):
        jets = pool.select(mask & (mask.cumsum() % (mask.sum() // MOST_IMAGES + 1) == 0))
        batch = jets.batch(jets.parts[0].request("image", view))
        for step, axes in enumerate(row):
            image = axes.imshow(
                np.maximum(mean_image(batch, jets.weights, step).T, 1e-6),
                origin="lower",
                extent=(-radius, radius, -radius, radius),
                norm=LogNorm(1e-6, 1e-1),
                interpolation="none",
            )
            axes.set_title(f"{name}, {IMAGE_STEPS[step]}")
        row[0].set_ylabel(r"$y$ (from $\phi$)")
    for axes in grid[-1]:
        axes.set_xlabel(r"$x$ (from $\eta$)")
    figure.colorbar(image, ax=grid, label=r"Mean share of $p_T$ in a pixel", shrink=0.8)
    return figure


def learning_curves(history: Sequence[Epoch], merit: Merit) -> Figure:
    figure, [[loss, accuracy]] = panels(1, 2, (4.2, 3.2))
    numbers, best = [epoch.number for epoch in history], best_epoch(history, merit)
    for field, label, colour in (
        ("loss", "Training", COLOURS[0]),
        ("validation_loss", "Validation", COLOURS[1]),
    ):
        loss.plot(
            numbers, [getattr(epoch, field) for epoch in history], ".-", color=colour, label=label
        )
    accuracy.plot(numbers, [100 * epoch.accuracy for epoch in history], ".-", color=COLOURS[1])
    accuracy.plot(best.number, 100 * best.accuracy, "ko", fillstyle="none", ms=9, label="Kept")
    for axes, label in ((loss, "Cross entropy"), (accuracy, "Validation accuracy [%]")):
        axes.set(xlabel="Epoch", ylabel=label)
        axes.locator_params("x", integer=True, min_n_ticks=1)
        axes.legend()
    return figure


def add_mean_images(page: Page, pool: Pool) -> None:
    captions = {"eflow": "tracks and neutrals, averaged over the two channels", "tower": "towers"}
    for view, caption in captions.items():
        if all(view in part.record.definition.views for part in pool.parts):
            page.plot(
                f"images_{view}",
                mean_images(pool, view),
                f"Mean images of {caption}, after each preprocessing step.",
            )
