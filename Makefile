# Every target sets up what it needs. TORCH is the release that the figures were measured with; any from 2.11 works.
PYTHON ?= python3
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: demo test lint benchmark peers cuda

demo: .venv/installed
	$(BIN)/stgcn demo

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: peers
	$(BIN)/python -m tools.benchmark

# MMAction2 stays out of the environment, whose torch and OpenCV it shares.
peers: .venv/installed-dev
	test -d .peers || $(BIN)/pip install --quiet --no-deps --target .peers mmaction2==1.2.0 mmcv-lite==2.1.0 mmengine \
		'importlib_metadata<9' zipp addict yapf termcolor rich markdown-it-py mdurl einops

# Checks and times every CUDA path.
cuda: peers
	$(BIN)/python -c "import torch; assert torch.cuda.is_available(), 'no CUDA device'"
	$(BIN)/pytest tests/test_devices.py
	$(BIN)/python -m tools.benchmark network folder --device cuda

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "$(TORCH)" --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
