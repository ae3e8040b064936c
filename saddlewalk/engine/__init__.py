"""Run experiments: one driver for single runs and batches, and what is built on it."""
