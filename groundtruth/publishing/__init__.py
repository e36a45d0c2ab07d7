"""This package exports datasets with their cards and licences, and puts them on the Hub."""
