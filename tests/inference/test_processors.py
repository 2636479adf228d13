"""int8 on emulated x86 processors: sums of bytes saturate on a Haswell, and not on a Nehalem."""

import platform
import shutil
import subprocess
import sys

import numpy as np
import pytest

from crossglass.inference.runtime.derived import write_rows

SCORE = """
import sys
import numpy as np
from pathlib import Path
from crossglass.inference.runtime.model import Model, Prompts
from crossglass.inference.runtime.run import NO_SLOTS, Feed, Options, Run
from crossglass.inference.runtime.session import saturates

model, prompts = Model(Path(sys.argv[1]), 1), Prompts("translate English to German: {text}")
source = model.source(prompts, "The report comes in March.")
inputs = [0, *model.target(prompts, "Der Bericht kommt im März.").ids.tolist()]
results = []
for kind in sys.argv[3:]:
    run = Run(model, [source], Options(bulk=kind == "bulk"))
    results.append(np.zeros((len(inputs), model.architecture.tokens)))
    for row, prediction in zip(results[-1], run.step([[Feed(NO_SLOTS, inputs, len(inputs))]])[0]):
        row[prediction.ids] = np.exp(prediction.logprobs)
np.save(sys.argv[2], results)
print(saturates(model.folder))
"""


def score(folder, *kinds, emulator=()):
    out = folder / "scores.npy"
    command = [*emulator, sys.executable, "-c", SCORE, folder, out, *kinds]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return np.load(out), done.stdout.strip() == "True"


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-user"
)
@pytest.mark.parametrize(("cpu", "kinds"), [("Haswell", ["short", "bulk"]), ("Nehalem", ["bulk"])])
def test_probabilities_are_the_same_whether_or_not_bytes_saturate(library, tmp_path, cpu, kinds):
    folder = shutil.copytree(library.load("t5-small").folder, tmp_path / "model")
    write_rows(folder)
    emulated, saturated = score(folder, *kinds, emulator=["qemu-x86_64", "-cpu", cpu])
    assert saturated == (cpu == "Haswell")
    assert np.abs(emulated - score(folder, "short")[0]).max() < 0.06
