"""What a submission is made of: system.toml, predictions, run.json, requests and hits."""
