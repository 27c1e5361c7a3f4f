.PHONY: bench-check
bench: bench-check
bench-check: build
	PYTHONPATH=grader $(PYTHON) grader/benchmarks/check_speed.py
