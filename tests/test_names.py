"""One meaning for a name."""

import ast
from collections import Counter

import pytest

from tests.support import ROOT


@pytest.mark.slow
def test_no_class_name_is_used_twice():
    trees = (ast.parse(path.read_text()) for path in (ROOT / "pipeline").rglob("*.py"))
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
