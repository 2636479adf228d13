"""The one place that imports onnxruntime, so that its telemetry is off before it starts."""

import os
from pathlib import Path
from typing import TypeAlias

# onnxruntime reports to its maker by default, and reads this variable only as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()

Session: TypeAlias = onnxruntime.InferenceSession


def default_threads() -> int:
    """A step waits on memory, so hyperthreads and cores past the eighth only add hand-overs."""
    usable = getattr(os, "sched_getaffinity", None)
    count = len(usable(0)) if usable else os.cpu_count() or 1
    return count if count <= 4 else min(max(count // 2, 4), 8)


def open_session(path: Path, threads: int) -> Session:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # the shapes change with every step
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    # Between steps, idle threads spin so as to start at once. They must not spin for longer.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "600")
    if path.name.startswith("encoder"):  # its idle threads would spin on the decoder's cores
        options.add_session_config_entry("session.force_spinning_stop", "1")
    return Session(str(path), options, providers=["CPUExecutionProvider"])
