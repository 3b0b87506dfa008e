# The studies always run when asked: their cache, not file dates, decides what to recompute.
.PHONY: help env reproduce quick verify lint check test released lab app compare site course readme bench scaling lock
.NOTPARALLEL:

PYTHON ?= python3
BIN := .venv/bin
ENV := .venv/.installed
WORKERS ?= -1
SAMPLES ?= 4
RUN = --workers $(WORKERS) $(if $(SCHEDULER),--scheduler $(SCHEDULER))
WHICH = $(if $(ONLY),--only $(ONLY))
PYTEST = OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile
SETTINGS = $(RUN) $(WHICH) $(if $(PARAMS),-p $(PARAMS)) --cache .cache/fits

help: ## This list
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-10s %s\n", $$1, $$2}' Makefile
	@echo 'Options: ONLY=glaucoma PARAMS="seed=1 n_samples=20" WORKERS=2 SCHEDULER=tcp://HOST:8786'

env: $(ENV) ## Install the locked environment into .venv

$(ENV): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12 ...")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

reproduce: $(ENV) ## Run every study and lesson at full size, into reports/ (or OUT=)
	$(BIN)/clincompare reproduce --out "$(or $(OUT),reports)" $(SETTINGS)

quick: $(ENV) ## The same with few resamples, into scratch/quick/
	$(BIN)/clincompare reproduce --quick --out scratch/quick $(SETTINGS)

verify: $(ENV) ## Recompute without the cache and compare with reports/
	$(BIN)/clincompare verify --reports reports $(RUN) $(WHICH)

lint: $(ENV) ## Style, types and layout
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

check: lint ## Lint, and the quick tests
	$(PYTEST) -q -m "not slow and not fresh"

test: lint ## Lint, all tests, and every notebook at small size [FRESH=1]
	$(PYTEST) $(if $(FRESH),,-m "not fresh")

released: $(ENV) ## Run the notebooks of each release against today's library
	$(BIN)/python tests/released_notebooks.py

lab: $(ENV) ## Open JupyterLab on the overview
	PATH="$(CURDIR)/$(BIN):$$PATH" JUPYTER_PREFER_ENV_PATH=1 $(BIN)/jupyter lab \
		--LabApp.default_url=/lab/tree/notebooks/00_overview.ipynb $(ARGS)

app: $(ENV) ## Open a form that writes the report on your own table
	$(BIN)/clincompare app $(ARGS)

# Through the environment, unexpanded, so that quotes and dollar signs in a name stay text.
compare: export TABLE_FILE := $(value FILE)
compare: export TABLE_OUTCOME := $(value OUTCOME)
compare: export TABLE_POSITIVE := $(value POSITIVE)
compare: export TABLE_OUT := $(or $(value OUT),scratch/own_data)
unexport FILE OUTCOME POSITIVE OUT
compare: $(ENV) ## Your own table: FILE= OUTCOME= POSITIVE= [OUT=] [ARGS="--patient id"]
	@test -n "$$TABLE_FILE" || { echo 'Give FILE=, OUTCOME= and POSITIVE=.' >&2; exit 2; }
	@$(BIN)/clincompare compare "$$TABLE_FILE" --outcome="$$TABLE_OUTCOME" \
		--positive="$$TABLE_POSITIVE" --out="$$TABLE_OUT" $(RUN) $(ARGS)

site: $(ENV) ## Build the site from reports/, offline, into build/site/
	$(BIN)/python docs/site/build.py build/site

course: $(ENV) ## The students' folder, into build/course/ [SEED=] [COHORT=] [OUT=] [KEY=]
	$(BIN)/clincompare course --out "$(or $(OUT),build/course)" \
		$(if $(SEED),--seed $(SEED)) $(if $(COHORT),--cohort $(COHORT)) $(if $(KEY),--key "$(KEY)")

readme: $(ENV) ## Rewrite the README's findings from reports/, and the lists of options
	$(BIN)/python docs/findings.py
	$(BIN)/python docs/options.py

bench: $(ENV) ## CPU time beside R's [SAMPLES=4]
	$(BIN)/python benchmarks/against_r.py --samples $(SAMPLES)

scaling: $(ENV) ## Time and memory with more samples, rows and workers
	$(BIN)/python benchmarks/scaling.py

lock: ## Update requirements.lock (needs uv)
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock
