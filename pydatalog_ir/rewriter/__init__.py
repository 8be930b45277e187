"""Applies demotions to site ops."""
