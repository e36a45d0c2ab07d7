"""Each module here is a transform, whose `derive(*arguments)` makes a corpus from other files."""
