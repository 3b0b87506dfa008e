"""A kernel must round alike whatever was compiled before it, and follow what it imports."""

import ast
import inspect
import os
import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest
from numba.extending import is_jitted

from clincompare.classifiers import kernels


def all_kernels():
    found = {}
    for module in pkgutil.iter_modules(kernels.__path__):
        for value in vars(import_module(f"{kernels.__name__}.{module.name}")).values():
            if is_jitted(value):
                found[value.__module__.rpartition(".")[2] + "." + value.__name__] = value
    return found


KERNELS = all_kernels()
DROP_TERMS = """
import sys
import numba
import numpy as np
from clincompare.classifiers.mars import backward_pass

if sys.argv[1] == "second":
    for error_model in ("python", "numpy"):
        numba.njit(lambda x: (x[0] ** 2, x.sum()), error_model=error_model)(np.ones(3))
rng = np.random.default_rng(0)
print(backward_pass(np.triu(rng.normal(size=(40, 40))), rng.normal(size=40))[1].tolist())
"""


@pytest.mark.slow
def test_mars_rounds_alike_compiled_first_compiled_second_and_read_from_the_cache(tmp_path):
    def costs(place):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / place)}
        return subprocess.check_output([sys.executable, "-c", DROP_TERMS, place], env=environment)

    first = costs("first")
    assert costs("second") == first
    assert list((tmp_path / "second").rglob("*backward_pass*.nbc"))
    assert costs("second") == first


@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_takes_nothing_from_those_compiled_before_it(name):
    kernel = KERNELS[name]
    assert {"fastmath", "error_model", "forceinline"} <= kernel.targetoptions.keys()
    for node in ast.walk(ast.parse(inspect.getsource(kernel.py_func))):
        assert not isinstance(node, ast.Pow), "Write x * x: the routine for powers is shared."


def test_a_kernel_that_reorders_its_sums_is_inlined_in_its_callers():
    reordering_callees = []
    for caller in KERNELS.values():
        for name in caller.py_func.__code__.co_names:
            callee = caller.py_func.__globals__.get(name)
            if is_jitted(callee) and "reassoc" in (callee.targetoptions["fastmath"] or ()):
                reordering_callees.append(callee)
    assert reordering_callees
    for callee in reordering_callees:
        assert callee.targetoptions["forceinline"], callee.__name__


@pytest.mark.slow
def test_a_cached_kernel_follows_a_change_in_one_that_it_imports(tmp_path):
    head = "from clincompare.classifiers.kernels.compiling import compiled\n"
    (tmp_path / "outer.py").write_text(f"{head}from inner import f\ng = compiled()(lambda: f())")
    for value in ("1", "22"):
        (tmp_path / "inner.py").write_text(f"{head}f = compiled()(lambda: {value})")
        line = [sys.executable, "-c", "import outer; print(outer.g())"]
        assert subprocess.check_output(line, cwd=tmp_path, text=True).strip() == value
    assert list(tmp_path.rglob("outer*.nbi"))
