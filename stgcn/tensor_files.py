"""Safetensors files with a version, a checksum and our own metadata."""

import json
import zlib
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from stgcn.errors import InputError
from stgcn.files import atomic

FORMAT_VERSION = 2
_HEADER = "stgcn"  # the key of safetensors' metadata that holds ours, as JSON


def checksum(tensors: dict[str, torch.Tensor]) -> int:
    """Of the bytes of tensors on the CPU, in whatever order they come."""
    total = 0
    for tensor in tensors.values():
        content = tensor.reshape(-1).view(torch.uint8).numpy()
        total += zlib.crc32(content.data)
    return total


def write_tensors(path: Path, kind: str, metadata: dict[str, Any], tensors: dict[str, torch.Tensor]) -> None:
    """`kind` says what the file is for, such as `weights`. `metadata` is anything that JSON can hold."""
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    header = {"kind": kind, "version": FORMAT_VERSION, "checksum": checksum(tensors), **metadata}
    with atomic(path) as partial:
        partial.write_bytes(save(tensors, {_HEADER: json.dumps(header)}))


def read_tensors(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """The metadata, with the file's `version`, and the tensors of a file of this `kind`."""
    if not path.is_file():
        raise InputError(path, f"no such {kind} file")
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})[_HEADER])
            if header["version"] > FORMAT_VERSION:
                raise InputError(path, f"written by a later release (format {header['version']}); upgrade stgcn")
            if header["kind"] != kind:
                raise InputError(path, f"holds a {header['kind']} file, not {kind}")
            # Copies, since views would keep the file mapped, and Windows cannot replace a mapped file.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            intact = header["checksum"] == checksum(tensors)
    except (SafetensorError, KeyError, TypeError, ValueError):
        raise InputError(path, f"not a {kind} file written by stgcn, or a damaged one") from None
    if not intact:
        raise InputError(path, "damaged: its checksum does not match")
    return header, tensors
