BIN := .venv/bin

.PHONY: setup setup-dev demo test test-deploy test-install test-arm bench soak

setup: .venv/.installed
	@scripts/system-packages run

setup-dev: setup .venv/.installed-dev

.venv/.installed: pyproject.toml .python-version
	@scripts/make-venv device,server
	@touch $@

.venv/.installed-dev: .venv/.installed
	@scripts/make-venv device,server,dev
	@touch $@

demo: setup
	@$(BIN)/newscomm demo $(if $(AUDIO),--audio "$$AUDIO")

test: setup-dev
	@scripts/system-packages test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd ansible && PATH="$(CURDIR)/$(BIN):$$PATH" ANSIBLE_INVENTORY=inventory.example.yml ansible-lint --offline
	$(BIN)/pytest -n 2

test-deploy: setup-dev
	@[ $$(id -u) = 0 ] || { echo 'This boots containers, so run it as root.' >&2; exit 1; }
	@scripts/system-packages deploy
	$(BIN)/pytest --exitfirst --verbose tests/deploy/story.py

test-install: setup-dev
	scripts/check-installs

test-arm: setup-dev
	@scripts/system-packages arm
	scripts/check-arm

bench: setup-dev
	@scripts/system-packages bench
	$(BIN)/python -m benchmarks stories events links interests stress analysis playback sync library catalogue console repeats words voice interfaces

soak: setup-dev
	@scripts/system-packages soak
	$(BIN)/pytest --hypothesis-profile=long tests/fuzz tests/shared tests/keeping/test_everything.py
	$(BIN)/python -m benchmarks household power_cuts cut_syncs
