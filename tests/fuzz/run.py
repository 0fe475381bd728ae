"""`make fuzz`: run.py SECONDS [TARGET...] builds the fuzzer in BUILD/fuzz and runs each target.

Each corpus stays in BUILD/fuzz/TARGET for the next run. An input that fails is saved beside it.
"""

import os
import random
import subprocess
import sys

from seeds import PARSER_SEEDS, SAVED_STATE_SEEDS
from support import BUILD, ROOT, TASKS, methods, synth, train
from tiny_encoder import QUICK, method_options, write_encoder

HOME = BUILD / "fuzz"
FLAGS = (
    "-O2 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -Wno-pass-failed"
    f" -fsanitize-coverage-ignorelist={ROOT}/tests/fuzz/unguided.txt"
)
# clang does not say that AddressSanitizer is on, and the arenas need to know.
DEFINES = f"-D__SANITIZE_ADDRESS__ -include {ROOT}/tests/fuzz/one_target.h"


def build():
    HOME.mkdir(exist_ok=True)
    if not (HOME / "Makefile").exists():
        settings = ["CC=clang", f"CFLAGS={FLAGS}", f"CPPFLAGS={DEFINES}"]
        subprocess.run([ROOT / "configure", "--quiet", *settings], cwd=HOME, check=True)
    subprocess.run(["make", "-s", "tests/fuzz/fuzzer"], cwd=HOME, check=True)


def model_seeds():
    """Train each method on a few tiny pictures, and start from one edit of each kind to each model."""
    scenes, models = HOME / "scenes", HOME / "models"
    if not scenes.exists():
        synth("scenes", 14, 1, scenes, "--size", "64x48")
    models.mkdir(exist_ok=True)
    encoder = write_encoder(HOME / "tiny-encoder")
    start = train("depth", scenes, "--init", encoder, *QUICK, output=HOME / "start.strata")
    for task in (*TASKS, "all"):
        for method in methods(task):
            model = models / f"{task}-{method}.strata"
            if not model.exists():
                train(task, scenes, *method_options(task, method, start), output=model)
    count = len(list(models.glob("*.strata")))
    return [
        bytes([model, kind, kind]) + random.Random(model).randbytes(7)
        for model in range(count)
        for kind in range(4)
    ]


def fuzz(target, seconds):
    corpus = HOME / target
    corpus.mkdir(exist_ok=True)
    seeds = model_seeds() if target == "model" else (PARSER_SEEDS | SAVED_STATE_SEEDS)[target]
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    options = [f"-max_total_time={seconds}", "-timeout=60", "-close_fd_mask=2", f"-artifact_prefix={corpus}-"]
    options += ["-max_len=34"] if target == "model" else []
    settings = {"FUZZ_TARGET": target, "FUZZ_MODELS": str(HOME / "models"), "OMP_NUM_THREADS": "1"}
    command = [HOME / "tests/fuzz/fuzzer", corpus, *options]
    done = subprocess.run(
        command, env=os.environ | settings, capture_output=True, text=True, errors="replace"
    )
    print(f"{target}:", *done.stderr.splitlines()[-70 if done.returncode else -1 :], sep="\n  ", flush=True)
    return done.returncode == 0


if __name__ == "__main__":
    build()
    targets = sys.argv[2:] or [*PARSER_SEEDS, *SAVED_STATE_SEEDS, "model"]
    sys.exit(not all([fuzz(target, int(sys.argv[1])) for target in targets]))
