"""Analyses that suit any sweep."""
