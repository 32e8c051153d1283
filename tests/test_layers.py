"""The package's folders import in the order that the manual draws."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

import stgcn
from tests.support import ROOT

PACKAGE = ROOT / "stgcn"


def drawn_order():
    """The names in the drawings at the top of the architecture page, from the ground floor up."""
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    drawing = re.search(r"```text\n(.*?)```", page, re.DOTALL)[1]
    return re.findall(r"\w+", drawing)


def imported(source, package):
    """Every dotted name that `source` imports, in any form. One that is computed raises."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            name = node.args[0]
            start = name.values[0] if isinstance(name, ast.JoinedStr) else name
            yield resolve_name(start.value, package)


def forward_imports(source, file):
    """Those of `source`, as the file `file` of the package, that reach a later layer than its own."""
    order = drawn_order()
    own = order.index(Path(file).parts[0].removesuffix(".py"))
    found = []
    for name in imported(source, ".".join(("stgcn", *Path(file).parent.parts))):
        top, layer, *_ = [*name.split("."), ""]
        if top == "stgcn":
            is_the_api = layer == "" or layer in stgcn.__all__  # which reaches up to the verbs
            if order.index("verbs" if is_the_api else layer) > own:
                found.append(name)
    return found


def test_the_drawing_has_the_whole_package_in_the_order_of_the_pipeline():
    order = drawn_order()
    assert sorted(order) == sorted(path.stem for path in PACKAGE.glob("[!_]*") if path.suffix or any(path.glob("*.py")))
    pipeline = ["video", "pose", "tracks", "windows", "graph", "network", "timeline", "output"]
    assert [name for name in order if name in pipeline] == pipeline


def test_imports_point_only_backwards():
    files = [file for file in PACKAGE.rglob("*.py") if file not in PACKAGE.glob("__*__.py")]
    found = {file: forward_imports(file.read_text(encoding="utf-8"), file.relative_to(PACKAGE)) for file in files}
    assert len(found) > 50 and {file: names for file, names in found.items() if names} == {}


@pytest.mark.parametrize(
    "source",
    [
        "import stgcn.network.model",
        "import stgcn",
        "from stgcn import network",
        "from stgcn import Model",
        "from stgcn.network.model import Model",
        "from ..network import model",
        "from .. import network",
        "def later():\n    from stgcn.network import model",
        "importlib.import_module('stgcn.network.model')",
        "import_module(f'stgcn.network.{name}')",
        "__import__('stgcn.network')",
    ],
)
def test_every_form_of_import_is_noticed(source):
    assert forward_imports(source, "pose/tracker.py") and not forward_imports(source, "verbs/train.py")
