PROFILE ?= full
SWEEP ?= sweeps/alpha_beta.yml
PYTHON ?= $(shell for p in python3.11 python3.12 python3.13 python3.14 python3 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)

# An active conda environment made from environment.yml already has everything.
ifeq ($(shell test -x "$$CONDA_PREFIX/bin/facelib" -a -x "$$CONDA_PREFIX/bin/papermill" -a -n "$$CONDA_PREFIX" && echo yes),yes)
RUN := "$(CONDA_PREFIX)/bin/python" -m
READY :=
else
RUN := .venv/bin/python -m
READY := .venv/.installed
endif

# JupyterLab starts its kernels in notebooks/, where a relative folder would name something else.
absolute = $(if $(filter /% ~%,$(firstword $(1))),$(1),$(if $(1),$(CURDIR)/$(1)))
FOLDERS := $(foreach name,FACELIB_DATA FACELIB_MODELS FACELIB_CACHE,$(name)="$(call absolute,$($(name)))")

.PHONY: help setup reproduce test lint lab sweep bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-10s %s\n", $$1, $$2 }' Makefile

setup: $(READY) ## Install the pinned dependencies and facelib into .venv

reproduce: setup ## Run the notebooks and write the report [PROFILE=sample] [ONLY="05 13"]
	@$(RUN) experiments.runner reproduce --profile "$(PROFILE)" $(ONLY)

test: setup ## Run the tests [ARGS="tests/refine -x"]
	$(RUN) pytest $(ARGS)

lint: setup ## Check style, formatting and types
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

lab: setup ## Open the notebooks in JupyterLab
	$(FOLDERS) $(RUN) jupyterlab $(ARGS) notebooks

sweep: setup ## Run a notebook over a grid [SWEEP=FILE] [PROFILE=sample] [SCHEDULER=ADDRESS]
	@$(RUN) experiments.runner sweep "$(SWEEP)" --profile "$(PROFILE)" --scheduler "$(SCHEDULER)"

bench: setup ## Measure speed beside the peers and write docs/performance.md; needs a C compiler
	$(RUN) pip install --quiet --constraint requirements.lock --editable ".[bench]"
	$(RUN) experiments.benchmarks $(ARGS)

.venv/.installed: requirements.lock pyproject.toml
	@test -n "$(PYTHON)" || { echo "facelib needs Python 3.11 or newer; name it with PYTHON=PATH" >&2; exit 2; }
	@echo "Installing into .venv, which takes a few minutes the first time." >&2
	@test -x .venv/bin/pip || "$(PYTHON)" -m venv .venv
	@$(RUN) pip install --quiet --disable-pip-version-check --requirement requirements.lock --editable .
	@touch $@
