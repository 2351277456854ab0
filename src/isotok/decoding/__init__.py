"""Ids to text: a table of each id's bytes, and the few rules that apply around it."""
