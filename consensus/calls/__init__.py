"""Asking seats: prompts, prices, and the one routine that sends calls and logs what they bring."""
