"""Fits the ranker with NumPy alone."""
