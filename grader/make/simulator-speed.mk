.PHONY: bench-simulator
bench: bench-simulator
bench-simulator: build
	PYTHONPATH=grader $(PYTHON) grader/benchmarks/simulator_speed.py
