"""What a run's log amounts to, for the page, the terminal, exports and the scores."""
