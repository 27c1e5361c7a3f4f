.PHONY: bench-simulator
bench: bench-simulator
bench-simulator: build
	PYTHONPATH=grader $(PYTHON) grader/tools/benchmarks/simulator_speed.py
