# make lint-includes checks that each folder of the C includes only the layers below it.
.PHONY: lint-includes
lint: lint-includes
lint-includes:
	grader/tools/scripts/check-includes
