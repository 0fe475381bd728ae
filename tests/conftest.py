"""Small generated data sets, models trained on them, and the closing count."""

import functools
import os

import pytest
from support import BUILD, light, synth, train
from tiny_encoder import QUICK, write_encoder


def pytest_configure(config):
    # Tests run more threads than there are cores, and spinning ones would starve the rest.
    os.environ["OMP_WAIT_POLICY"] = "passive"
    config.addinivalue_line("markers", "cluster: starts Slurm or network namespaces, which needs root")


def pytest_unconfigure(config):
    if hasattr(config, "workerinput"):
        return
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    counts = {outcome: len(reporter.stats.get(outcome, [])) for outcome in ("passed", "failed", "error")}
    print(f"{counts['passed']} passed, {counts['failed'] + counts['error']} failed")


@pytest.fixture(scope="session", autouse=True)
def plain_children():
    """Python preloads ASan to call a sanitized build, and leaks. The programs it starts need neither."""
    os.environ.pop("LD_PRELOAD", None)
    os.environ.pop("ASAN_OPTIONS", None)


@pytest.fixture(scope="session")
def shapes(tmp_path_factory):
    return synth("shapes", 12, 1, tmp_path_factory.mktemp("data") / "shapes", "--size", "160x120")


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    return synth("scenes", 14, 1, tmp_path_factory.mktemp("data") / "scenes", "--size", "96x72")


@pytest.fixture(scope="session")
def model_of(tmp_path_factory, scenes):
    """model_of(task, *options): a model trained on `scenes` by one thread of one process.

    Without options it is of the light method.
    """

    @functools.cache
    def model(task, *options):
        output = tmp_path_factory.mktemp("model") / f"{task}.strata"
        return train(task, scenes, *(options or light(task)), output=output, threads=1)

    return model


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_model(model_of, tiny_encoder):
    """A neural depth model on the tiny encoder."""
    return model_of("depth", "--method", "neural", "--init", tiny_encoder, *QUICK)


@pytest.fixture(scope="session")
def tiny_all(model_of, tiny_encoder):
    """A neural model of all five tasks on the tiny encoder."""
    return model_of("all", "--init", tiny_encoder, *QUICK)


@pytest.fixture(scope="session")
def shipped_neural():
    """The build's neural model. CI sets STRATA_NEEDS_NEURAL, so that nothing is skipped there."""
    path = BUILD / "share/neural.strata"
    if not path.exists():
        excuse = pytest.fail if os.environ.get("STRATA_NEEDS_NEURAL") else pytest.skip
        excuse("needs the shipped neural model, which this build could not make")
    return path
