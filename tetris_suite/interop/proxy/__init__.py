"""Translates between an engine and clients that use different dialects."""
