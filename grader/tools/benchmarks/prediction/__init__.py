"""How close the time model comes to real GPUs."""
