"""Dataclasses that mirror msg/ and srv/, and their codec."""
