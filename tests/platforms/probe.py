"""Run by another system's Python: print, as JSON, where it is and the digests of the golden runs named."""

import json
import platform
import sys

import golden

import noisesweep
from noisesweep.engine.simulate import kernels_of

digests = {overrides: golden.digest(overrides) for overrides in sys.argv[1:]}
kernels_of(golden.cell(sys.argv[1]).setup)[1].build()  # which runs from now on
found = {
    "identity": f"{sys.platform} {platform.machine()}",
    "package": noisesweep.__file__,
    "digests": digests,
    "for_one_size": golden.digest(sys.argv[1]),
}
print(json.dumps(found))
