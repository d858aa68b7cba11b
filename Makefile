PYTHON ?= python3
OUT ?= out/gift
RUN ?= runs/vegas
PRESET ?= tiny
MODEL ?= HuggingFaceTB/SmolLM2-1.7B-Instruct
BIN := .venv/bin
CORE := .venv/.core
READY := .venv/.ready
# A build or a training run gets the cloud extras that its arguments call for, and no others.
GIVEN := $(value VIDEOS) $(value QUESTIONS) $(value OUT) $(value RUNNER) $(value ARGS)
NEEDED := $(CORE) $(if $(findstring s3://,$(GIVEN)),.venv/.extra-aws)
NEEDED += $(if $(findstring gs://,$(GIVEN))$(findstring dataflow,$(GIVEN)),.venv/.extra-gcp)
TWO_AT_ONCE := --numprocesses 2 --dist loadgroup
EVERYDAY := not flink and not buckets and not trainers and not install
# Passed through the environment, so that spaces and quotes in a path stay part of it.
export VIDEOS QUESTIONS OUT RUN RUNNER PRESET PROCESSES MODEL

.PHONY: help dataset dataset-llama train test test-fast test-buckets test-flink test-trainers test-install check lint pins bench heads schemas screenshot lock

help: ## List the targets
	@grep -E '^[a-z-]+:.*##' Makefile | sed -E 's/:.*## /\t/' | expand -t 16

$(CORE): requirements.txt pyproject.toml setup.py
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "gift needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt uv
	@./install.sh --editable .
	touch $@

.venv/.extra-%: $(CORE)
	@./install.sh --editable '.[$*]'
	touch $@

$(READY): $(CORE)
	@./install.sh --compile-bytecode --editable '.[dev,aws,gcp]'
	touch $@

dataset: $(NEEDED) ## Build a dataset: [VIDEOS=path] [OUT=dir] [QUESTIONS=file] [RUNNER=flink|dataflow] [ARGS=...]
	@$(BIN)/gift build "$${VIDEOS:-demo:}" --out "$$OUT" $${QUESTIONS:+--questions "$$QUESTIONS"} $${RUNNER:+--runner "$$RUNNER"} $(ARGS)

dataset-llama: $(READY) ## The same, with a small model proposing through llama.cpp's server: [MODEL=file.gguf]
	@$(BIN)/python -m examples.llama_server "$$MODEL" "$${VIDEOS:-demo:}" --out "$$OUT" $${QUESTIONS:+--questions "$$QUESTIONS"} $(ARGS)

train: $(NEEDED) ## Train VEGAS on OUT, building it first if need be: [RUN=dir] [PRESET=tiny|base|paper] [PROCESSES=n] [ARGS=...]
	@case "$$OUT" in *://*) ;; *) test -e "$$OUT/manifest.json" || $(MAKE) dataset ARGS= ;; esac
	@$(BIN)/python $${PROCESSES:+-m torch.distributed.run --standalone --nproc-per-node "$$PROCESSES"} -m gift \
		train "$$OUT" --to "$$RUN" --preset "$$PRESET" $(ARGS)

test: $(READY) ## Run the tests; they fetch their models, ffmpeg, a voice and a browser
	$(BIN)/pytest $(TWO_AT_ONCE) -m '$(EVERYDAY)' $(ARGS)

test-fast: $(READY) ## Run the tests that need no model
	$(BIN)/pytest $(TWO_AT_ONCE) -m '$(EVERYDAY) and not models' $(ARGS)

test-buckets: $(READY) ## Build, kill, resume, read and train, on an S3 server and a GCS emulator on loopback
	$(BIN)/pytest -m buckets $(ARGS)

test-flink: $(READY) ## Run the graph on Flink, from the built wheel, over a real S3 server; needs Java and Maven
	$(BIN)/pytest -m flink $(ARGS)

test-trainers: $(READY) ## Train on exports in TRL, LLaMA-Factory and ms-swift, each in its own environment
	$(BIN)/pytest -m trainers -rP $(ARGS)

test-install: $(READY) ## Install from a wheel and from git, fetch into an empty cache, and build with no network
	$(BIN)/pytest -m install $(ARGS)

pins: $(CORE) ## Check that the pinned packages have wheels for macOS and Linux on ARM
	for platform in aarch64-apple-darwin aarch64-manylinux_2_31; do \
		MACOSX_DEPLOYMENT_TARGET=15.0 $(BIN)/uv pip compile --quiet --system-certs --python-version 3.11 --python-platform $$platform \
			--only-binary :all: --no-binary docopt --no-binary google-apitools --constraint requirements.txt --extra aws --extra gcp pyproject.toml >/dev/null || exit 1; \
	done

lint: $(READY) ## Run ruff, mypy and the import-direction check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# Neither tool follows setup.py's mapping, so they get the package as it installs.
	rm -rf build/tree && mkdir -p build/tree && cp -R gift build/tree/ && cp -R pipelines transforms schemas model runtime build/tree/gift/
	cd build/tree && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p gift
	cd build/tree && ../../$(BIN)/lint-imports --no-cache ../../pyproject.toml

check: lint pins test ## All that CI runs

bench: $(READY) ## Time gift beside release 4b6b8fe, a plain script and Data-Juicer; needs the real test data, and half an hour
	@./install.sh --compile-bytecode openai-whisper
	$(BIN)/python -m benchmarks.speed $(ARGS)

heads: $(READY) ## Fit the built-in face, voice and word heads again
	$(BIN)/python -m fitting.heads

schemas: $(READY) ## Write the JSON Schemas again from the types
	$(BIN)/python -m gift.schemas.json_schemas

screenshot: $(READY) ## Make the README's picture from the demo corpus
	$(BIN)/gift build demo: --out out/demo
	$(BIN)/python -m benchmarks.screenshot out/demo docs/review.png

lock: $(READY) ## Pin every dependency in requirements.txt
	$(BIN)/uv pip compile --quiet --system-certs --universal --python-version 3.11 --all-extras --no-header --no-annotate pyproject.toml -o requirements.txt
