"""These modules define system.toml, predictions, run.json, requests and hits."""
