"""A run is a log of events. Here are its stored types, their upgrades and their fold."""
