"""Running a pretrained network on one thread, with OpenVINO."""

import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TELEMETRY = "openvino_telemetry"
_SETTINGS = {
    "INFERENCE_NUM_THREADS": 1,
    "ENABLE_CPU_PINNING": False,  # every process would take the first core
    "INFERENCE_PRECISION_HINT": "f32",  # so that all processors give the same answers
}


@cache
def _runtime() -> Any:
    """Importing OpenVINO sends its makers a usage event, unless their sender seems missing."""
    modules: dict[str, Any] = sys.modules
    sender, modules[_TELEMETRY] = modules.get(_TELEMETRY), None
    try:
        import openvino
    finally:
        del modules[_TELEMETRY]
        if sender:
            modules[_TELEMETRY] = sender
    return openvino.Core()


@cache
def _compiled(path: Path, shape: tuple[int, ...] | None) -> Any:
    model = _runtime().read_model(path)
    if shape:
        model.reshape(list(shape))
    return _runtime().compile_model(model, "CPU", _SETTINGS)


class Network:
    """Serves one thread. The weights are loaded once in a process, however many use them."""

    def __init__(
        self, path: Path, outputs: Sequence[str], shape: tuple[int, ...] | None = None
    ) -> None:
        self._request = _compiled(path, shape).create_infer_request()
        self._inputs = [tensor.data[0] for tensor in self._request.input_tensors]
        self._outputs = [self._request.get_tensor(name).data for name in outputs]

    def __call__(self, *inputs: NDArray[Any]) -> list[NDArray[np.float64]]:
        """Return the named outputs, flattened, for inputs without a batch axis."""
        for tensor, values in zip(self._inputs, inputs, strict=True):
            tensor[...] = values
        self._request.infer(share_outputs=True)
        return [output.astype(float).ravel() for output in self._outputs]
