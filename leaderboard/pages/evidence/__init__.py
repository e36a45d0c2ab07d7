"""The Compare and Queries pages are scripts that show the data which this package writes."""
