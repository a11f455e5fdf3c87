"""Stands between an engine and clients that speak different dialects."""
