"""Jet images straight from their definition, in NumPy."""

import numpy as np
from scipy import ndimage


def frame(pt, eta, phi, subjet_eta, subjet_phi):
    """The constituents from the first subjet, and the turn, as complex numbers."""

    def position(eta, phi):
        return (eta - subjet_eta[0]) + 1j * np.angle(np.exp(1j * (phi - subjet_phi[0])))

    z = position(eta, phi)
    if len(subjet_eta) > 1:
        down = position(subjet_eta[1], subjet_phi[1])
    else:
        x, y = np.linalg.eigh(np.cov([z.real, z.imag], aweights=pt, ddof=0))[1][:, 1]
        down = (x + 1j * y) * np.sign((pt @ z / (x + 1j * y)).real)
    return z, abs(down) / down * -1j


def plain_turned_image(pt, eta, phi, charge, subjet_eta, subjet_phi, radius):
    """Filled first, and then turned by SciPy."""
    z, turn = frame(pt, eta, phi, subjet_eta, subjet_phi)
    channels = []
    for chosen, cells in ((charge != 0, 64), (charge == 0, 16)):
        edges = np.linspace(-radius, radius, cells + 1) - radius / cells
        counts = np.histogram2d(z.real[chosen], z.imag[chosen], edges, weights=pt[chosen])[0]
        turned = ndimage.rotate(
            counts, np.angle(turn, deg=True), reshape=False, order=1, mode="grid-constant"
        )
        channels.append(np.kron(turned, np.ones((64 // cells,) * 2) * (cells / 64) ** 2))
    image = np.array(channels)
    image = image[:, ::-1] if image[:, 32:].sum() < image[:, :32].sum() else image
    return image / image.sum((1, 2), keepdims=True).clip(1e-30)


def plain_image(pt, eta, phi, charge, subjet_eta, subjet_phi, radius):
    """Channels: tracks and neutrals. Returns None where rounding could decide the result."""
    z = np.multiply(*frame(pt, eta, phi, subjet_eta, subjet_phi))
    if np.abs(z.real).min() < 1e-5:
        return None
    x = z.real * np.sign(pt @ np.sign(z.real))
    channels = []
    for chosen, cells in ((charge != 0, 64), (charge == 0, 16)):
        counts = np.histogram2d(
            x[chosen], z.imag[chosen], cells, [[-radius, radius]] * 2, weights=pt[chosen]
        )[0]
        image = np.kron(counts, np.ones((64 // cells,) * 2))
        channels.append(image / (image.sum() or 1))
    return np.array(channels)
