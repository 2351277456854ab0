"""Runs Jinja chat templates on a budget, and keeps track of who wrote each character."""
