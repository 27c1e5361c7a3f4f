# The arithmetic never changes the host's rounding mode or reads errno, and saying so lets the
# compiler vectorise fused multiply-adds and square roots.
$(BUILD)/obj/grader/native/sim/arithmetic/%.o: C_FLOATS := -ffp-contract=off -fno-math-errno

RANDOM_KERNEL_RUNNER := $(BUILD)/tests/random-kernel-runner

$(RANDOM_KERNEL_RUNNER): $(BUILD)/obj/grader/tests/native/random_kernels/runner.o $(GRADER_LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ -o $@ -ldl -lm

.PHONY: random-kernel-runner record-gpu-answers
random-kernel-runner: $(RANDOM_KERNEL_RUNNER)
test-python test-gpu: random-kernel-runner

# Needs a GPU of compute capability 9.0 or later.
record-gpu-answers: random-kernel-runner
	PYTHONPATH=grader:grader/tests/native $(PYTHON) -m random_kernels.recording
