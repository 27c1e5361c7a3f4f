"""For those who write labs: starting a new one, and proving that it grades as intended."""
