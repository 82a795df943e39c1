"""From a request to a brief: who sits, what it should cost, and what is refused."""
