# make demo    grade the seven solutions, and catch three bugs that a GPU hides
# make test    run the C and Python suites
# make build   leave build/bin/reducelab, which works from any folder
# make lint    run every formatter's check and every linter
# make bench   measure the speed targets
# Each target sets up what it lacks, without root. Topics have their own files in grader/make/.
.DEFAULT_GOAL := build
BUILD ?= build

include grader/native.mk
-include common/runtime.mk

REDUCELAB := $(BUILD)/bin/reducelab
# `$(call python_with,EXTRA)` is a Python that has the package's dependencies and that extra's.
python_with = "$$(grader/scripts/find-python $(1))"
PYTHON = $(call python_with,)
PYTEST = $(call python_with,test) -m pytest

.PHONY: build native launcher test test-python bench clean
build: native launcher

native: $(if $(wildcard grader/judge/main.c),$(JUDGE)) $(RUNTIME)

# Always rewritten, since the Python that fits can change between builds.
launcher:
	@grader/scripts/write-launcher $(REDUCELAB)

test: test-c test-python

test-python: build
	$(PYTEST) $(PYTEST_FLAGS)

clean:
	rm -rf $(BUILD) dist

include $(wildcard grader/make/*.mk)
