"""No module of the tools imports itself by way of others, not even for an annotation."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[2] / "tools"
MODULES = {".".join(path.relative_to(TOOLS).with_suffix("").parts).removesuffix(".__init__"): path
           for path in TOOLS.rglob("*.py")}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def test_there_is_no_import_circle():
    graph = {name: set(imported_by(path)) for name, path in MODULES.items()}
    assert "weft.analysis.queues" in graph["weft.analysis.process"]
    TopologicalSorter(graph).prepare()  # Raises CycleError, which names the circle.
