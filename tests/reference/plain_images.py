"""Jet images straight from their definition, in NumPy."""

import numpy as np


def plain_image(pt, eta, phi, charge, subjet_eta, subjet_phi, radius):
    """Channels: tracks and neutrals. Returns None where rounding could decide the result."""

    def position(eta, phi):
        return (eta - subjet_eta[0]) + 1j * np.angle(np.exp(1j * (phi - subjet_phi[0])))

    z = position(eta, phi)
    if len(subjet_eta) > 1:
        down = position(subjet_eta[1], subjet_phi[1])
    else:
        x, y = np.linalg.eigh(np.cov([z.real, z.imag], aweights=pt, ddof=0))[1][:, 1]
        down = (x + 1j * y) * np.sign((pt @ z / (x + 1j * y)).real)
    z = z / down * abs(down) * -1j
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
