"""Seeded race-free kernels that must give the same bits on the simulator and on a GPU."""
