"""Both forms of `pytorch_model.bin`, read without torch and without running the file's code."""

import pickle
import struct
import zipfile
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import ml_dtypes
import numpy as np

from ..errors import ModelError

_TYPES = {
    "FloatStorage": np.float32,
    "HalfStorage": np.float16,
    "BFloat16Storage": ml_dtypes.bfloat16,
    "DoubleStorage": np.float64,
    "LongStorage": np.int64,
    "IntStorage": np.int32,
    "ByteStorage": np.uint8,
    "BoolStorage": np.bool_,
}


class _Storage(NamedTuple):
    key: str
    dtype: np.dtype
    size: int


class _View(NamedTuple):
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _Unpickler(pickle.Unpickler):
    """Knows the few names that a state dict needs, and gives each a harmless stand-in."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.storages: dict[str, _Storage] = {}

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch._utils", "_rebuild_tensor_v2":
                return lambda *arguments: _View(*arguments[:4])
            case "torch._utils", "_rebuild_parameter":
                return lambda view, *_: view
            case "torch", _ if name in _TYPES:
                return name
        raise pickle.UnpicklingError(f"it asks to run {module}.{name}")

    def persistent_load(self, pid: Any) -> _Storage:
        _, kind, key, _, size = pid[:5]
        return self.storages.setdefault(key, _Storage(key, np.dtype(_TYPES[kind]), size))


def read_pickled(path: Path) -> dict[str, Callable[[], np.ndarray]]:
    try:
        views, starts = _zip_form(path) if zipfile.is_zipfile(path) else _legacy_form(path)
        size = path.stat().st_size
        for view in views.values():
            storage = view.storage
            reach = sum((n - 1) * step for n, step in zip(view.shape, view.strides, strict=True))
            if min(view.offset, *view.strides, 0) < 0 or view.offset + reach >= storage.size:
                raise ValueError("a tensor lies outside its storage")
            if starts[storage.key] + storage.size * storage.dtype.itemsize > size:
                raise ValueError("it is cut short")
    except Exception as error:  # a broken pickle can raise nearly anything
        raise ModelError("{path} is damaged: {cause}", path=path, cause=error) from error
    return {
        name: partial(_tensor, path, starts[view.storage.key], view) for name, view in views.items()
    }


def _tensor(path: Path, start: int, view: _View) -> np.ndarray:
    dtype = view.storage.dtype
    data = np.fromfile(path, dtype, view.storage.size, offset=start)
    strides = [step * dtype.itemsize for step in view.strides]
    return np.lib.stride_tricks.as_strided(data[view.offset :], view.shape, strides)


def _legacy_form(path: Path) -> tuple[dict[str, _View], dict[str, int]]:
    """Five pickles (magic, protocol, system, tensors, keys), then each storage after its count."""
    with path.open("rb") as file:
        for _ in range(3):
            _Unpickler(file).load()
        reader = _Unpickler(file)
        views, keys = reader.load(), _Unpickler(file).load()
        starts, at = {}, file.tell()
    for key in keys:
        starts[key] = at + 8
        at += 8 + reader.storages[key].size * reader.storages[key].dtype.itemsize
    return views, starts


def _zip_form(path: Path) -> tuple[dict[str, _View], dict[str, int]]:
    with zipfile.ZipFile(path) as archive, path.open("rb") as file:
        root = archive.namelist()[0].split("/")[0]
        with archive.open(f"{root}/data.pkl") as index:
            reader = _Unpickler(index)
            views = reader.load()
        starts = {}
        for key in reader.storages:
            member = archive.getinfo(f"{root}/data/{key}")
            if member.compress_type != zipfile.ZIP_STORED:
                raise ValueError("its tensors were compressed after it was saved")
            file.seek(member.header_offset + 26)  # the lengths of the name and the extra field
            starts[key] = member.header_offset + 30 + sum(struct.unpack("<HH", file.read(4)))
    return views, starts
