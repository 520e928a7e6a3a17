PYTHON := .venv/bin/python
# With bytecode kept, the hundreds of processes that tests start compile nothing twice.
PYTEST := PYTHONDONTWRITEBYTECODE= $(PYTHON) -m pytest --numprocesses=2 --dist=loadgroup
PYTEST_ARGS ?=

.PHONY: demo test matrix unit lint bench soak trial screenshots generate lock setup plugin

demo: setup  ## real brokers, staged incidents, the exporter and Prometheus, on loopback
	@exec $(PYTHON) -m tests.demo

test: setup  ## PYTEST_ARGS=--full adds the heavy checks, and what differs on older releases
	$(PYTEST) $(PYTEST_ARGS)

matrix: setup  ## every test on every broker release
	$(PYTEST) --full --matrix $(PYTEST_ARGS)

unit: .venv/ready  ## everything that needs no broker
	@scripts/fetch-prometheus
	@# A third worker uses the time that the others spend waiting for deadlines.
	$(PYTEST) --numprocesses=3 --unit $(PYTEST_ARGS)

lint: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/mypy --explicit-package-bases grafana/generator deploy/generate.py plugin/build.py

plugin:  ## the optional broker plugins, as jars in dist/
	@scripts/apt-install python3=python3 javac=default-jdk-headless
	python3 plugin/build.py

bench: setup
	$(PYTHON) -m tests.bench $(BENCH_ARGS)

soak: setup
	$(PYTHON) -m tests.soak $(SOAK_ARGS)

trial: setup  ## every story in real time, with a scorecard; about half an hour
	$(PYTHON) -m tests.stories.trial $(TRIAL_ARGS)

screenshots: setup  ## draw the dashboards, the status page and top on real incidents, into docs/images
	$(PYTHON) -m tests.dashboards.screenshots
	$(PYTHON) -m tests.status.pictures

generate: .venv/ready  ## rewrite the files that are derived from others
	$(PYTHON) -m tests.manual.references
	$(PYTHON) -m grafana.generator
	$(PYTHON) -m deploy.generate

lock:  ## needs uv
	uv pip compile -q --universal --python-version 3.11 --generate-hashes --no-header \
		pyproject.toml -o requirements/runtime.lock
	uv pip compile -q --universal --python-version 3.11 --generate-hashes --no-header \
		pyproject.toml --group dev -c requirements/runtime.lock -o requirements/dev.lock

setup: .venv/ready
	@scripts/apt-install javac=default-jdk-headless mvn=maven git=git
	@scripts/fetch-prometheus

.venv/ready: requirements/dev.lock pyproject.toml
	@scripts/apt-install python3=python3
	@python3 -c 'import ensurepip' 2>/dev/null || scripts/apt-install python3-venv
	python3 -m venv .venv
	$(PYTHON) -m pip install -q --require-hashes -r requirements/dev.lock
	$(PYTHON) -m pip install -q --no-deps --no-build-isolation -e .
	@# Tests start it hundreds of times, perhaps where Python is told to keep no bytecode.
	$(PYTHON) -m compileall -q amq_exporter
	@touch $@
