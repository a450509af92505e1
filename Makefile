PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The torch that the project is tested with. Any from 2.11 works.
TORCH := 2.13.0

.PHONY: demo test lint cuda benchmark results docs

demo: $(VENV)/installed
	$(BIN)/causalnlp compare diner senta bert data=sample --preset small

test: $(VENV)/installed
	$(BIN)/python -m pytest

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/installed
	$(BIN)/python -m benchmarks.speed --model FacebookAI/roberta-base --device cpu
	$(BIN)/python -m benchmarks.speed --model sentence-transformers/all-MiniLM-L6-v2 --device cpu
	$(BIN)/python -m benchmarks.scaling

docs: $(VENV)/installed
	$(BIN)/python -m benchmarks.pages

# About a day on two cores. It can be stopped and started again.
results: $(VENV)/installed
	@test -n "$(MAMS)" || { echo "Give MAMS's validation file: make results MAMS=ATSA_val.xml"; exit 2; }
	$(BIN)/python -m benchmarks.results "$(MAMS)" --precision $(or $(PRECISION),auto)

# Needs no network: it uses the libraries that $(PYTHON) has, and adds only this project to them.
cuda:
	$(PYTHON) -c "import sys, torch; torch.cuda.is_available() or sys.exit('No GPU is visible.')"
	$(PYTHON) -m benchmarks.in_place -m pytest tests/test_cuda.py
	$(PYTHON) -m benchmarks.in_place -m benchmarks.speed --device cuda --steps 20

# Without an NVIDIA GPU a CPU build of torch saves gigabytes. If none is found, pip's own will do.
$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	nvidia-smi >/dev/null 2>&1 || test "$$(uname)" = Darwin \
		|| $(BIN)/pip install --quiet "torch==$(TORCH)+cpu" 2>/dev/null \
		|| { $(BIN)/pip install --quiet uv \
			&& $(BIN)/uv pip install --python $(BIN)/python --torch-backend cpu "torch==$(TORCH)"; } \
		|| echo "No CPU build of torch was found, so the default one is installed."
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
