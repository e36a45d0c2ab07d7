"""The calls are CodeGraphContext's own, but a graph built from SCIP gives a method no class."""

from submissions import Hit, Request
from submissions.systems.codegraphcontext.adapter import CodeGraphContext

AFTER_CLASS = """MATCH (o {{name: '{owner}'}}), (d:Function {{name: '{name}'}})
WHERE (o:Class OR o:Interface) AND d.path = o.path AND d.line_number > o.line_number
RETURN d.name AS name, o.path AS path, min(d.line_number) AS line_number"""


class WithScip(CodeGraphContext):
    def find(self, request: Request) -> list[Hit]:
        if request.scope_class:
            return self.cypher(AFTER_CLASS.format(owner=request.scope_class, name=request.name))
        return super().find(request)
