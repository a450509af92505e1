PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The torch that the project is tested with. Any from 2.11 works.
TORCH := 2.13.0

.PHONY: demo test test-all test-lowest lint cuda offline benchmark results docs site

demo: $(VENV)/installed
	$(BIN)/causalnlp analyse examples/reviews.csv --rating stars --date date --by product --out runs/findings
	$(BIN)/causalnlp audit examples/comments.csv
	$(BIN)/causalnlp debias examples/comments.csv --confounder source --out runs/debiased
	$(BIN)/causalnlp compare diner senta bert data=sample --preset small

test: $(VENV)/installed
	$(BIN)/python -m pytest -n auto -m "not slow"

test-all: $(VENV)/installed
	$(BIN)/python -m pytest -n auto

# With the lowest version of each dependency that pyproject.toml allows.
test-lowest: $(VENV)/installed
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip compile --quiet --resolution lowest-direct --python .venv-lowest pyproject.toml \
		--extra onnx --extra openai --extra ray --extra serve --extra spacy \
		--output-file .venv-lowest/versions.txt
	$(BIN)/uv pip install --quiet --python .venv-lowest -c .venv-lowest/versions.txt -e ".[dev]"
	.venv-lowest/bin/python -m pytest -n auto

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# On an idle machine with over 20 GB of memory. `make docs` then puts the figures into the pages.
benchmark: $(VENV)/installed
	$(BIN)/python -m benchmarks.speed --save --device cpu --steps 3 --rows 128 \
		--model FacebookAI/roberta-base
	$(BIN)/python -m benchmarks.speed --save --device cpu --steps 6 --rows 256 \
		--model sentence-transformers/all-MiniLM-L6-v2
	$(BIN)/python -m benchmarks.commands --save
	$(BIN)/python -m benchmarks.analysing --save
	$(BIN)/python -m benchmarks.exports --save
	$(BIN)/python -m benchmarks.serving --save
	$(BIN)/python -m benchmarks.reviews test --save
	$(BIN)/python -m benchmarks.statements --test --save
	$(BIN)/python -m benchmarks.statements --test --zero-shot --save
	$(BIN)/python -m benchmarks.checking --save

docs: $(VENV)/installed
	$(BIN)/python -m benchmarks.pages

site: $(VENV)/installed
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

# Days on two cores. It can be stopped and started again.
results: $(VENV)/installed
	$(BIN)/python -m benchmarks.debiasing --save
	$(BIN)/python -m benchmarks.edits --save
	$(BIN)/python -m benchmarks.results

cuda: $(VENV)/installed
	$(BIN)/python -m pytest tests/devices/test_cuda.py --require-gpu
	$(BIN)/python -m benchmarks.speed --device cuda --steps 20

# What a GPU host without a network lacks. See docs/gpu.md.
offline: $(VENV)/installed
	$(BIN)/python -m benchmarks.offline gather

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
