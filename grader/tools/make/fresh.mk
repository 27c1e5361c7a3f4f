# sudo make test-fresh: the README's commands, as a new user would run them, in clean roots made by
# debootstrap. It tests the last commit, and is not part of CI.
# SUITES names Debian's or Ubuntu's releases, and MIRROR replaces debootstrap's own choice.
SUITES ?= stable testing
TARGETS ?= demo test
FRESH ?= $(BUILD)/fresh

.PHONY: test-fresh
test-fresh:
	@MIRROR='$(MIRROR)' grader/tools/scripts/test-fresh '$(FRESH)' '$(TARGETS)' $(SUITES)
