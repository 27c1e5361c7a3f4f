# The arithmetic never changes the host's rounding mode or reads errno, and saying so lets the
# compiler vectorise fused multiply-adds and square roots.
$(BUILD)/obj/grader/sim/arithmetic/%.o: C_FLOATS := -ffp-contract=off -fno-math-errno
