"""Measurements behind docs/benchmarks.md. Run `make bench`, or `make bench ONLY="page load"`."""
