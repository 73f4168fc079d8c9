"""Top probabilities from a network."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from scipy.special import expit

from toptag._kernels import JetViews
from toptag.arrays import Indices, Scores
from toptag.nn.hardware import torch_threads
from toptag.nn.network import Network

GPU_BATCH_SIZE = 128


class Scorer:
    """A network's present weights, ready to score in float32 from any thread."""

    def __init__(self, network: Network) -> None:
        self.network = network.eval()
        self._predict = network.predictor()

    def margins(
        self, jets: JetViews, threads: int, advance: Callable[[int], None] = lambda _: None
    ) -> Scores:
        """The top logit less the QCD one. NaN for a jet without constituents."""
        device = self.network.device
        sizes = jets.sizes()
        # Jets of like size share a batch, which leaves the least padding.
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        size = self.network.cpu_batch_size if device.type == "cpu" else GPU_BATCH_SIZE
        margins = np.full(len(jets), np.nan, dtype=np.float32)

        def score(rows: Indices) -> None:
            with torch.inference_mode():
                inputs = (tensor.to(device) for tensor in self.network.inputs(jets.take(rows)))
                logits = self._predict(*inputs)
                margins[rows] = (logits[:, 1] - logits[:, 0]).cpu().numpy()
            advance(len(rows))

        # A batch to each core scales better than all cores on each batch.
        workers = threads if device.type == "cpu" else 1
        with (
            torch_threads(1),
            ThreadPoolExecutor(workers, initializer=torch.get_num_threads) as pool,
        ):
            list(pool.map(score, (order[i : i + size] for i in range(0, len(order), size))))
        return margins

    def probabilities(
        self, jets: JetViews, threads: int, advance: Callable[[int], None] = lambda _: None
    ) -> Scores:
        probabilities: Scores = expit(self.margins(jets, threads, advance))
        return probabilities
