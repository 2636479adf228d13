"""A checkpoint folder's configuration and tensors, read one tensor at a time."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np
from safetensors import SafetensorError, safe_open

from ..errors import ModelError
from .pickled import read_pickled

Readers = dict[str, Callable[[], np.ndarray]]


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = self.settings("config.json")
        if not self.config:
            raise ModelError("{folder} has no config.json.", folder=folder)
        self._readers: Readers = {}
        files = weight_files(folder)
        if not files:
            raise ModelError(
                "{folder} has neither safetensors nor pytorch_model.bin weights.", folder=folder
            )
        for path in files:
            self._readers |= read_pickled(path) if path.suffix == ".bin" else read_safetensors(path)

    def settings(self, name: str) -> dict[str, Any]:
        """One of the folder's JSON files; empty if it is absent."""
        path = self.folder / name
        try:
            return dict(json.loads(path.read_bytes())) if path.exists() else {}
        except (ValueError, TypeError) as error:
            raise ModelError("{path} is damaged: {cause}", path=path, cause=error) from error

    def __contains__(self, name: str) -> bool:
        return name in self._readers

    def __getitem__(self, name: str) -> np.ndarray:
        """The tensor, in the type it was stored in."""
        return self._readers[self.first(name)]()

    def first(self, *names: str) -> str:
        """The first of these names that the checkpoint holds."""
        for name in names:
            if name in self:
                return name
        raise ModelError("{folder} lacks the tensor {name}.", folder=self.folder, name=names[0])


def weight_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("model*.safetensors")) or sorted(folder.glob("pytorch_model*.bin"))


def read_safetensors(path: Path) -> Readers:
    def read(name: str) -> np.ndarray:
        with safe_open(path, "numpy") as file:  # reopened each time, so no pages stay mapped
            return file.get_tensor(name)

    try:
        with safe_open(path, "numpy") as file:
            return {name: partial(read, name) for name in file.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise ModelError("{path} is damaged: {cause}", path=path, cause=error) from error
