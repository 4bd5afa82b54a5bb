import doctest
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import woelib.cli", {"pandas", "numpy"}),
        ("from woelib import *", {"matplotlib", "IPython", "scipy.stats", "sklearn"}),
    ],
)
def test_what_an_import_leaves_out(code, absent):
    line = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert not absent & set(subprocess.check_output(line, text=True).split())


def test_the_readme_example(root):
    assert tuple(doctest.testfile(str(root / "README.md"), module_relative=False)) == (0, 3)
