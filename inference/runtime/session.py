"""The one place that imports onnxruntime, so that its telemetry is off before it starts."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from .pages import huge_pages

# onnxruntime reports to its maker by default, and reads this variable only as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()

PROBE = "probe.onnx"  # multiplies bytes by a matrix of 127s
Session: TypeAlias = onnxruntime.InferenceSession
DTYPES: dict[str, np.dtype] = {
    "tensor(float)": np.dtype(np.float32),
    "tensor(int8)": np.dtype(np.int8),
    "tensor(uint8)": np.dtype(np.uint8),
}


def default_threads() -> int:
    """A step waits on memory, so hyperthreads and cores past the eighth only add hand-overs."""
    usable = getattr(os, "sched_getaffinity", None)
    count = len(usable(0)) if usable else os.cpu_count() or 1
    return count if count <= 4 else min(max(count // 2, 4), 8)


def workers(threads: int) -> int:
    """How many parts of a long text are translated at once. Each needs its own memory."""
    return min(threads, 4)


def open_session(
    path: Path, threads: int, weights: Mapping[str, np.ndarray] | None = None
) -> Session:
    """`weights` stand in for those of the graph's tensors that are in no file."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # the shapes change with every step
    # The graphs are fused already, and the optimiser breaks row-wise QuantizeLinear's scales.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # Between steps, idle threads spin so as to start at once. They must not spin for longer.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "600")
    if path.name.startswith("encoder"):  # its idle threads would spin on the decoder's cores
        options.add_session_config_entry("session.force_spinning_stop", "1")
    if weights:
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))
        options.add_external_initializers(list(weights), values)
    with huge_pages():
        return Session(str(path), options, providers=["CPUExecutionProvider"])


def saturates(folder: Path) -> bool:
    """Whether this model's sums of bytes overflow here, as they do on x86 without VNNI."""
    if not (probe := folder / PROBE).exists():  # it is not int8
        return False
    (total,) = open_session(probe, 1).run(None, {"x": np.full((8, 64), 255, np.uint8)})
    return bool((total != 255 * 127 * 64).any())


class Call:
    """A graph to be run again and again. Inputs that do not change are handed over only once."""

    def __init__(self, session: Session, outputs: Sequence[str]) -> None:
        self._session, self._outputs, self._binding = session, outputs, session.io_binding()
        self._renew_outputs()

    def hold(self, inputs: Mapping[str, np.ndarray], caches: Sequence[np.ndarray]) -> None:
        """Each cache is both an input and an output, so the graph changes it in place."""
        self._held = inputs, list(caches)  # the binding knows only their addresses
        for name, value in inputs.items():
            self._binding.bind_cpu_input(name, value)
        for n, cache in enumerate(caches):
            value = onnxruntime.OrtValue.ortvalue_from_numpy(cache)
            self._binding.bind_ortvalue_input(f"past.{n}", value)
            self._binding.bind_ortvalue_output(f"present.{n}", value)

    def __call__(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        for name, value in inputs.items():
            self._binding.bind_cpu_input(name, value)
        self._session.run_with_iobinding(self._binding)
        values = self._binding.get_outputs_as_ortvaluevector()
        outputs = {name: values[n].numpy() for n, name in enumerate(self._outputs)}
        self._renew_outputs()
        return outputs

    def _renew_outputs(self) -> None:
        for name in self._outputs:
            self._binding.bind_output(name)
