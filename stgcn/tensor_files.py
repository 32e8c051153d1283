"""Safetensors files with a version, a checksum and our own metadata."""

import json
import zlib
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from stgcn.errors import StgcnError
from stgcn.files import atomic

FORMAT_VERSION = 2


def _checksum(tensors: dict[str, torch.Tensor]) -> int:
    return sum(zlib.crc32(tensor.reshape(-1).view(torch.uint8).numpy().data) for tensor in tensors.values())


def write_tensors(path: Path, kind: str, metadata: dict[str, Any], tensors: dict[str, torch.Tensor]) -> None:
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    header = {"kind": kind, "version": FORMAT_VERSION, "checksum": _checksum(tensors), **metadata}
    with atomic(path) as partial:
        partial.write_bytes(save(tensors, {"stgcn": json.dumps(header)}))


def read_tensors(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    if not path.is_file():
        raise StgcnError(f"{path}: no such {kind} file")
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})["stgcn"])
            if header["version"] > FORMAT_VERSION:
                raise StgcnError(f"{path}: written by a later release (format {header['version']}); upgrade stgcn")
            if header["kind"] != kind:
                raise StgcnError(f"{path}: holds a {header['kind']} file, not {kind}")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            intact = header["checksum"] == _checksum(tensors)
    except (SafetensorError, KeyError, TypeError, ValueError):
        raise StgcnError(f"{path}: not a {kind} file written by stgcn, or a damaged one") from None
    if not intact:
        raise StgcnError(f"{path}: damaged: its checksum does not match")
    return header, tensors
