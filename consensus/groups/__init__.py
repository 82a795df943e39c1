"""Runs that share one budget: a table's rows, a task's runs, an evaluation's trials."""
