"""Results change only with the engine's version, and never with the CPU."""

import json
import os
import platform
import re
import subprocess
import sys

import golden
import pytest
from numba.core.codegen import get_host_cpu_features

from noisesweep import engine

REGENERATE = "run `python tests/science/golden.py`"
FORBIDDEN = r"zmm\d+|vfn?m(add|sub)\w+|_?(exp|exp2|log|log2|log1p|pow|sin|cos|sincos|sqrt|fma|floor|rint)f?"


@pytest.mark.parametrize("overrides", golden.CELLS)
def test_results_change_only_with_the_version(overrides):
    stored = golden.stored()
    assert stored["version"] == engine.VERSION, f"The engine has a new version: {REGENERATE}."
    assert golden.digest(overrides) == stored["digests"].get(overrides), (
        f"Results changed. If that is meant, raise noisesweep.engine.VERSION and {REGENERATE}."
    )


@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="names x86 CPUs")
@pytest.mark.parametrize(("cpu", "register"), [("haswell", "ymm0"), ("generic", "xmm0")])
def test_the_same_bits_without_avx512(cpu, register, tmp_path):
    if cpu == "haswell" and "+avx2" not in get_host_cpu_features():
        pytest.skip("this CPU cannot run Haswell's code")
    # An empty cache, because Numba shows no assembly for code that it loaded.
    env = os.environ | {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    script = golden.FILE.with_name("portable.py")
    found = json.loads(subprocess.check_output([sys.executable, script], env=env))
    assert found["digests"] == {overrides: golden.digest(overrides) for overrides in golden.PORTABLE}
    assert register in found["words"]
    assert ("ymm0" in found["words"]) == (cpu == "haswell")
    assert [word for word in found["words"] if re.fullmatch(FORBIDDEN, word)] == []
