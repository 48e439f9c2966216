"""Sampling uncertainty."""
