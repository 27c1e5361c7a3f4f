# make lint checks every file; make format rewrites what the formatters can.
sources = $(shell find common grader labs solutions -type f \( $(foreach end,$(1),-name '*.$(end)' -o) -false \))
FORMATTED_SOURCES = $(call sources,c h cpp cu cuh)
SHELL_SCRIPTS = $(shell grep -rlIE '^\#!.*\b(ba)?sh\b' .ci common grader --exclude='*.py')
LINT_PYTHON = $(call python_with,lint test)

.PHONY: lint lint-python lint-shell lint-format tidy format
lint: lint-python lint-shell lint-format tidy

lint-python:
	$(LINT_PYTHON) -m ruff check --quiet
	$(LINT_PYTHON) -m ruff format --check --quiet
	$(LINT_PYTHON) -m mypy

lint-shell:
	shellcheck $(SHELL_SCRIPTS)

lint-format:
	@echo clang-format
	@clang-format --dry-run --Werror $(FORMATTED_SOURCES)

tidy:
	@echo clang-tidy
	@printf '%s\n' $(call sources,c) | xargs -P $(shell nproc) -I FILE \
	    grader/scripts/tidy FILE $(C_STANDARD) $(CHECK_CFLAGS)

format:
	$(LINT_PYTHON) -m ruff check --quiet --fix-only --select I
	$(LINT_PYTHON) -m ruff format --quiet
	@clang-format -i $(FORMATTED_SOURCES)
