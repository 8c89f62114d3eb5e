"""Print, as JSON, the digests of a few runs and what the assembly of their kernels uses."""

import json
import re

import golden

from noisesweep.engine import simulate

if __name__ == "__main__":
    kernels, compile_kernel = [], simulate.cached_kernel

    def keep(*arguments):
        kernels.append(compile_kernel(*arguments))
        return kernels[-1]

    simulate.cached_kernel = keep
    digests = {overrides: golden.digest(overrides) for overrides in golden.PORTABLE}
    assembly = "\n".join(text for kernel in kernels for text in kernel.inspect_asm().values())
    print(json.dumps({"digests": digests, "words": sorted(set(re.findall(r"[A-Za-z_]\w*", assembly)))}))
