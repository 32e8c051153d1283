"""Work in several processes: pools of workers, and the ranks of `torchrun`."""

import atexit
import os
import signal
import subprocess
import sys
from pathlib import Path

import loky
import pytest
import torch

from stgcn import cluster
from stgcn.parallel import cores, ordered_map
from tests.support import require, wait_for


def as_a_rank(monkeypatch, ranks, on_this_machine):
    for name, value in {"MASTER_ADDR": "127.0.0.1", "WORLD_SIZE": ranks, "LOCAL_WORLD_SIZE": on_this_machine}.items():
        monkeypatch.setenv(name, str(value))


def is_running(pid):
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return False
    return state != "Z"


def test_processes_give_their_results_in_order():
    assert list(ordered_map(abs, range(0, -30, -1), 2, processes=True)) == list(range(30))


def test_workers_end_when_their_parent_is_killed():
    require(Path("/proc/self/stat").exists(), "needs /proc to see which processes run")
    code = """
import itertools, os, time
from stgcn.parallel import ordered_map
for worker in ordered_map(lambda _: time.sleep(0.02) or os.getpid(), itertools.count(), 2, processes=True):
    print(worker, flush=True)
"""
    workers = set()
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        while len(workers) < 2:
            workers.add(int(parent.stdout.readline()))
        parent.kill()
    try:
        wait_for(lambda: not any(map(is_running, workers)), seconds=20)
    finally:
        for worker in filter(is_running, workers):
            os.kill(worker, signal.SIGKILL)


@pytest.mark.parametrize(("ranks", "on_this_machine", "share"), [(1, 1, 12), (4, 4, 3), (8, 2, 6), (16, 16, 1)])
def test_the_ranks_on_a_machine_share_the_cores_of_its_quota(monkeypatch, ranks, on_this_machine, share):
    monkeypatch.setattr(loky, "cpu_count", lambda: 12)
    as_a_rank(monkeypatch, ranks, on_this_machine)
    assert cores() == share


@pytest.mark.parametrize(("has_a_gpu", "backend"), [(False, "gloo"), (True, "cpu:gloo,cuda:nccl")])
def test_a_cuda_build_starts_nccl_only_where_there_is_a_gpu(monkeypatch, has_a_gpu, backend):
    started = []
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_a_gpu)
    monkeypatch.setattr(torch.distributed, "init_process_group", lambda backend, **_: started.append(backend))
    monkeypatch.setattr(atexit, "register", lambda function: None)
    cluster.join()
    assert started == [backend]
