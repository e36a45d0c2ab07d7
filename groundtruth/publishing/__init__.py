"""Exporting datasets, with their cards and licences, and putting them on the Hub."""
