"""Fetching a checkpoint from a model hub. Nothing else in Crossglass uses the network."""

import hashlib
import json
import os
import re
import time
from collections.abc import Callable
from pathlib import Path

import httpx

from ..errors import DownloadError, RefusedError
from .catalog import Entry

HUB = "https://huggingface.co"
TRIES = 4  # in a row, with no byte gained
PAUSE = 1.0  # seconds before the second try; it doubles


class _Absent(RefusedError):
    pass


class _Passing(DownloadError):
    """A failure that may be gone in a moment."""


def download(entry: Entry, folder: Path, mirror: str, report: Callable[[int], None]) -> None:
    """Make `folder` hold the checkpoint, reporting the bytes it has so far. It can resume."""
    endpoint = (mirror or os.environ.get("HF_ENDPOINT") or HUB).rstrip("/")
    folder.mkdir(parents=True, exist_ok=True)
    headers = {"User-Agent": "crossglass", "Accept-Encoding": "identity"}
    timeout = httpx.Timeout(60, connect=10)
    with httpx.Client(headers=headers, follow_redirects=True, timeout=timeout) as client:
        _Fetcher(client, endpoint, entry, folder, report).checkpoint()


class _Fetcher:
    def __init__(
        self,
        client: httpx.Client,
        endpoint: str,
        entry: Entry,
        folder: Path,
        report: Callable[[int], None],
    ) -> None:
        self._client, self._entry, self._folder, self._report = client, entry, folder, report
        self._base = f"{endpoint}/{entry.repository}/resolve/{entry.revision}"
        self._names = {"host": re.sub(r"//[^/]*@", "//", endpoint), "model": entry.id}
        self._done = 0

    def checkpoint(self) -> None:
        marian = self._json("config.json").get("model_type") == "marian"
        for name in ("source.spm", "target.spm", "vocab.json") if marian else ["tokenizer.json"]:
            self._fetch(name)
        for name in "generation_config.json", "tokenizer_config.json", "target_vocab.json":
            if marian or name != "target_vocab.json":
                self._first([name])
        layouts = ["model.safetensors", "model.safetensors.index.json", "pytorch_model.bin"]
        weights = self._first(list(self._entry.sha256) or layouts)
        if weights is None:
            raise RefusedError("{host} has no weights for {model}.", **self._names)
        if weights.endswith(".json"):
            for shard in sorted(set(self._json(weights)["weight_map"].values())):
                self._fetch(Path(shard).name)

    def _json(self, name: str) -> dict:
        self._fetch(name)
        try:
            return dict(json.loads((self._folder / name).read_bytes()))
        except (ValueError, TypeError):
            (self._folder / name).unlink()
            raise DownloadError(
                "{host} sent something that is not a model. Is a sign-in page in the way?",
                **self._names,
            ) from None

    def _first(self, names: list[str]) -> str | None:
        for name in names:
            try:
                self._fetch(name)
            except _Absent:
                continue
            return name
        return None

    def _fetch(self, name: str) -> None:
        path, part = self._folder / name, self._folder / f"{name}.part"
        failures = most = 0
        while not path.exists():
            try:
                self._try(name, part)
                part.replace(path)
            except _Passing:
                size = part.stat().st_size if part.exists() else 0
                failures, most = (1, size) if size > most else (failures + 1, most)
                if failures >= TRIES:
                    raise
                self._report(self._done + size)
                time.sleep(PAUSE * 2 ** (failures - 1))
        self._done += path.stat().st_size

    def _try(self, name: str, part: Path) -> None:
        have = part.stat().st_size if part.exists() else 0
        headers = {"Range": f"bytes={have}-"} if have else {}
        try:
            with self._client.stream("GET", f"{self._base}/{name}", headers=headers) as response:
                if response.status_code == 416:  # what was kept is not the start of this file
                    part.unlink()
                self._accept(response.status_code)
                with part.open("ab" if response.status_code == 206 else "wb") as file:
                    for chunk in response.iter_bytes():
                        file.write(chunk)
                        self._report(self._done + file.tell())
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise DownloadError(
                "Cannot reach {host} to download {model} ({cause}). Check the connection, or set a mirror.",
                cause=error,
                **self._names,
            ) from error
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
            raise DownloadError("{host} is not a usable web address.", **self._names) from error
        except httpx.HTTPError as error:
            raise _Passing(
                "The connection to {host} broke. Try again: the download will resume.",
                **self._names,
            ) from error
        if not _matches(part, self._entry.sha256.get(name) or _announced_hash(response)):
            part.unlink()
            raise DownloadError(
                "{file} of {model} arrived damaged: its checksum is wrong. Try again.",
                file=name,
                **self._names,
            )

    def _accept(self, status: int) -> None:
        values = {"status": status, **self._names}
        if status == 404:
            raise _Absent("{host} does not have {model} (HTTP {status}).", **values)
        if status in (401, 403, 451):
            raise RefusedError(
                "{host} refuses to send {model} (HTTP {status}). A mirror may have it.", **values
            )
        if status == 429:
            raise _Passing(
                "{host} is limiting downloads (HTTP {status}). Try again later.", **values
            )
        if status not in (200, 206):
            raise _Passing(
                "{host} failed to send {model} (HTTP {status}). Try again later.", **values
            )


def _announced_hash(response: httpx.Response) -> str:
    """The hub's own ETag. That of the storage it redirects to is of another kind."""
    headers = [*response.history, response][0].headers
    return (headers.get("X-Linked-ETag") or headers.get("ETag", "")).strip('"')


def _matches(path: Path, expected: str) -> bool:
    if re.fullmatch("[0-9a-f]{64}", expected):
        return sha256(path) == expected
    if re.fullmatch("[0-9a-f]{40}", expected):  # a small file goes by its git object name
        data = path.read_bytes()
        return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest() == expected
    return True


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
