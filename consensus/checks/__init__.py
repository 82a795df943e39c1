"""Checks a draft claim by claim: code splits it, a seat reads it, and each claim is a vote."""
