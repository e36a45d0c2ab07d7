"""In the first edition of the rules, a Python corpus is one project with one search path."""

from groundtruth.languages.names import External, Module
from groundtruth.languages.python.layout import Layout, Parts


class FirstLayout(Layout):
    def name_start(self, parts: Parts) -> int:
        package = next((n for n in range(len(parts)) if parts[: n + 1] in self._packages), 0)
        barriers = [n + 1 for n, p in enumerate(parts) if p == "src" or not p.isidentifier()]
        return max([0 if self._top_package else package, *barriers])

    def find(self, name: Parts, importer: str) -> Module | External | None:
        if self._top_package:
            return super().find(name, importer)
        roots = [root for root, names in self._names.items() if name[:1] in names]
        if not roots or name[0] == "src":
            return External(".".join(name))
        return (
            Module(roots[0] + name)
            if roots[1:] == [] and roots[0] + name in self._modules
            else None
        )

    def is_in_reach(self, path: str, importer: str) -> bool:
        return True
