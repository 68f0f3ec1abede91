"""Checks of the StableHLO dialect against runs in JAX."""
