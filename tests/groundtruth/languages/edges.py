"""The edges of a call graph, in a form that a test can write out."""

from groundtruth.languages.calls.call_graph import call_graph


def callers(parsed, symbol_id):
    """The names of a symbol's callers by label, without the files that only import it."""
    graph = call_graph(parsed)
    found = {}
    for caller, edge in graph.callers[graph.resolutions.symbols[symbol_id]].items():
        if caller.kind != "module" or edge.label != "neutral":
            found.setdefault(edge.label, []).append(caller.qualname)
    return {label: " ".join(sorted(names)) for label, names in found.items()}
