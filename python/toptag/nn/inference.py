"""Running a network in Torch: for validation, on a GPU, and in the build without ROOT."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from scipy.special import softmax

from toptag._base import JetBatch
from toptag.arrays import Indices, Scores
from toptag.nn.hardware import full_precision, mixed_precision, torch_threads
from toptag.nn.network import Network

GPU_BATCH_SIZE = 128


class TorchRunner:
    """A network's present weights, ready to run from any thread: in float32, unless `is_mixed`."""

    def __init__(self, network: Network, is_mixed: bool = False) -> None:
        self.network, self._is_mixed = network.eval(), is_mixed
        self._predict = network.predictor()

    def logits(
        self, jets: JetBatch, threads: int, advance: Callable[[int], None] = lambda _: None
    ) -> Scores:
        """Of shape (jets, classes). They are NaN for a jet without constituents."""
        device = self.network.device
        sizes = jets.sizes()
        # Jets of like size share a batch, which leaves the least padding.
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        size = self.network.cpu_batch_size if device.type == "cpu" else GPU_BATCH_SIZE
        logits = np.full((len(jets), self.network.classes), np.nan, dtype=np.float32)

        def run(rows: Indices) -> None:
            with torch.inference_mode(), mixed_precision(device, self._is_mixed):
                inputs = (tensor.to(device) for tensor in self.network.inputs(jets.take(rows)))
                logits[rows] = self._predict(*inputs).float().cpu().numpy()
            advance(len(rows))

        # A batch to each core scales better than all cores on each batch.
        workers = threads if device.type == "cpu" else 1
        with (
            torch_threads(1),
            full_precision(),
            ThreadPoolExecutor(workers, initializer=torch.get_num_threads) as pool,
        ):
            list(pool.map(run, (order[i : i + size] for i in range(0, len(order), size))))
        return logits

    def probabilities(
        self, jets: JetBatch, threads: int, advance: Callable[[int], None] = lambda _: None
    ) -> Scores:
        """Of shape (jets, outputs), as the network's ONNX model gives them."""
        logits = self.logits(jets, threads, advance)
        probabilities: Scores = softmax(logits, axis=1)[:, self.network.outputs]
        return probabilities
