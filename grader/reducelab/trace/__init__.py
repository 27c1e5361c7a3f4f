"""What one block did, rebuilt from the simulator's trace of it."""
