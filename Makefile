PROFILE ?= full
SWEEP ?= sweeps/alpha_beta.yml
PYTHON ?= $(shell for p in python3.11 python3.12 python3.13 python3.14 python3 python; do \
	$$p -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null && echo $$p && break; done)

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

.PHONY: help setup data biographies reproduce test lint lab sweep bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

setup: $(READY) ## Install the pinned dependencies and facelib into .venv

data: setup ## Download the data sets and models, as the full `make reproduce` does
	@$(RUN) experiments.runner data

biographies: setup ## Fetch the Wikipedia pages as they are today; needs CONTACT=YOUR_EMAIL
	@test -n "$(CONTACT)" || { echo "Wikimedia asks who is calling: add CONTACT=YOUR_EMAIL" >&2; exit 2; }
	@$(RUN) experiments.runner biographies --contact "$(CONTACT)" $(ARGS)

reproduce: setup ## Run the notebooks and write the report [PROFILE=sample] [ONLY="05 13"]
	@$(RUN) experiments.runner reproduce --profile "$(PROFILE)" $(ONLY)

test: setup ## Run the tests on all cores [ARGS="tests/refine -x"]
	$(RUN) pytest --numprocesses logical --maxprocesses 8 --dist worksteal $(ARGS)

lint: setup ## Check style, formatting and types
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

lab: setup ## Open JupyterLab on the contents page
	$(FOLDERS) $(RUN) jupyterlab --LabApp.default_url=/lab/tree/notebooks/README.md \
		--ServerApp.root_dir="$(CURDIR)" --LabApp.app_settings_dir="$(CURDIR)/experiments/runner/lab_settings" \
		--ServerApp.contents_manager_class=experiments.runner.lab.KeepsReports $(ARGS)

sweep: setup ## Run a notebook over a grid [SWEEP=FILE] [PROFILE=sample] [SCHEDULER=ADDRESS]
	@$(RUN) experiments.runner sweep "$(SWEEP)" --profile "$(PROFILE)" --scheduler "$(SCHEDULER)"

bench: setup ## Measure speed beside the peers and write docs/performance.md; needs a C compiler
	$(RUN) pip install --quiet --constraint requirements.lock --editable ".[bench]"
	$(RUN) experiments.benchmarks $(ARGS)

# A .venv of another Python is made anew, unless it works and no PYTHON was named.
identity = $$("$(1)" -c 'import sys; print(sys.base_prefix, sys.version)' 2>/dev/null || echo "no $(1)")
.venv/.installed: requirements.lock pyproject.toml
	@test -n "$(PYTHON)" || { echo "facelib needs Python 3.11 to 3.14; name it with PYTHON=PATH" >&2; exit 2; }
	@echo "Installing into .venv, which takes a few minutes the first time." >&2
	@test -f $@ -a "$(origin PYTHON)" = file -a -x .venv/bin/python \
		|| test "$(call identity,.venv/bin/python)" = "$(call identity,$(PYTHON))" \
		|| "$(PYTHON)" -m venv --clear .venv
	@test -x .venv/bin/pip || "$(PYTHON)" -m venv .venv
	@$(RUN) pip install --quiet --disable-pip-version-check --requirement requirements.lock --editable .
	@touch $@
