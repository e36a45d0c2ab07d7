"""The call graph: who calls whom, by rules that every language shares."""
