"""int8 on an emulated x86 processor without VNNI, where sums of bytes can saturate."""

import platform
import shutil
import subprocess
import sys

import numpy as np
import pytest

SCORE = """
import sys
import numpy as np
from pathlib import Path
from crossglass.inference import Library, Pair
from crossglass.inference.runtime.run import NO_SLOTS, Feed, Options, Run

model = Library(Path(sys.argv[1])).load("t5-small", threads=1)
prompts = model.entry.prompts(Pair.of("en", "de"))
source = model.source(prompts, "The report comes in March.")
inputs = [0, *model.target(prompts, "Der Bericht kommt im März.").ids.tolist()]
results = []
for bulk in False, True:
    run = Run(model, [source], Options(bulk=bulk))
    for prediction in run.step([[Feed(NO_SLOTS, inputs, len(inputs))]])[0]:
        results.append(np.zeros(model.architecture.tokens))
        results[-1][prediction.ids] = np.exp(prediction.logprobs)
np.save(sys.argv[2], results)
"""


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-user"
)
def test_probabilities_are_the_same_without_vnni(library, tmp_path):
    results = []
    for emulator in [], ["qemu-x86_64", "-cpu", "Haswell"]:
        out = tmp_path / f"{len(emulator)}.npy"
        command = [*emulator, sys.executable, "-c", SCORE, library.folder, out]
        subprocess.run(command, check=True, capture_output=True)
        results.append(np.load(out))
    assert np.abs(results[0] - results[1]).max() < 0.06
