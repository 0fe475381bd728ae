"""How the build makes the neural model, from a hub on loopback, and what happens when it cannot."""

import hashlib
import http.server
import os
import shutil
import subprocess
import threading

import numpy as np
import pytest
from stored_answers import description
from support import BUILD, LIGHT_METHODS, ROOT, programs_beside, run, train
from tiny_encoder import QUICK, random_tensors, write_encoder

REVISION, CONFIG_BLOB = "a" * 40, "b" * 40
SNAPSHOT = f"models--maker--tiny/snapshots/{REVISION}"


@pytest.fixture(scope="module")
def trained(model_of, tiny_encoder):
    return model_of("depth", "--init", tiny_encoder, "--keep-adapters", *QUICK)


@pytest.fixture
def hub(tiny_encoder):
    """Like the real one, it sends a download on to another address."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            folder, name = self.path.rsplit("/", 1)
            if folder == f"/maker/tiny/resolve/{REVISION}":
                server.asked.append(name)
                self.send_response(302)
                self.send_header("Location", f"/store/{name}")
                self.end_headers()
            elif folder == "/store" and name in server.files:
                self.send_response(200)
                self.end_headers()
                self.wfile.write(server.files[name])
            else:
                self.send_error(404)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.files = [], {path.name: path.read_bytes() for path in tiny_encoder.iterdir()}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def make(trained, tiny_encoder, hub, tmp_path):
    """make(...) runs the build's step on a share/ of the tiny model, and returns what it said."""
    sources = tmp_path / "the sources"
    sources.mkdir()
    run("strata-adapters", "split", trained, tiny_encoder, sources / "neural.adapters")
    config, weights = (hashlib.sha256(hub.files[n]).hexdigest() for n in ("config.json", "model.safetensors"))
    (sources / "encoder.pin").write_text(
        f"repository=maker/tiny revision={REVISION} config_blob={CONFIG_BLOB}\n"
        f"config_sha256={config} weights_sha256={weights}\n"
    )

    def step(joiner=BUILD / "strata-adapters", encoder="yes", **variables):
        settings = {"PATH": os.environ["PATH"], "HOME": tmp_path / "home", "HF_HOME": tmp_path / "hf"}
        settings |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}/", **variables}
        words = ["sh", ROOT / "share/make-neural-model", sources, step.model, joiner, encoder]
        done = subprocess.run(words, env=settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert ("light models" in done.stderr and "To mend" in done.stderr) != step.model.exists()
        return done.stderr

    step.model, step.sources = tmp_path / "build/neural.strata", sources
    return step


def arrays(path):
    with np.load(path) as model:
        return {name: model[name].tobytes() for name in model if name != "model.json"}


def test_adapters_and_the_encoder_give_the_trained_model_back(make, trained):
    make()
    whole, source = arrays(trained), arrays(make.sources / "neural.adapters")
    assert arrays(make.model) == {name: whole[name] for name in whole if not name.startswith("adapters/")}
    assert source == {name: whole[name] for name in whole if not name.startswith("encoder/")}
    assert description(make.model) | {"adapters": {}} == description(trained)


def test_adapters_replace_neither_their_source_nor_another_kind_of_file(trained, tiny_encoder, tmp_path):
    model, notes = tmp_path / "m.strata", tmp_path / "notes.txt"
    model.write_bytes(trained.read_bytes())
    notes.write_text("mine")
    for path, cause in (model, "it is the input"), (notes, "is not a model"):
        before = path.read_bytes()
        assert cause in run("strata-adapters", "split", model, tiny_encoder, path, status=1).stderr
        assert path.read_bytes() == before


def test_adapters_of_another_encoder_are_refused(trained, tiny_model, tiny_encoder, tmp_path):
    other = write_encoder(tmp_path / "other", tensors=random_tensors(seed=1))
    for model, encoder, cause in (
        (trained, other, "encoder back"),
        (tiny_model, tiny_encoder, "--keep-adapters"),
    ):
        assert cause in run("strata-adapters", "split", model, encoder, tmp_path / "out", status=1).stderr
    assert not (tmp_path / "out").exists()


def test_the_encoder_is_downloaded_once_into_the_hub_s_cache(make, hub, tmp_path):
    make()
    link = tmp_path / "hf/hub" / SNAPSHOT / "model.safetensors"
    assert str(link.readlink()) == f"../../blobs/{hashlib.sha256(link.read_bytes()).hexdigest()}"
    make.model.unlink()
    make()
    make.model.unlink()
    make(HF_HUB_OFFLINE="1")
    assert make.model.exists() and sorted(hub.asked) == ["config.json", "model.safetensors"]


@pytest.mark.parametrize(
    "variables, cache",
    [
        ({"HF_HOME": ""}, "home/.cache/huggingface/hub"),
        ({"HF_HOME": "~/models"}, "home/models/hub"),
        ({"HF_HOME": "", "XDG_CACHE_HOME": "~/x"}, "home/x/huggingface/hub"),
        ({"HF_HUB_CACHE": "~/own"}, "home/own"),
        ({"HF_HOME": "~/a file"}, "build/hub"),
    ],
)
def test_the_cache_is_where_the_hub_has_it_or_else_in_the_build(make, tmp_path, variables, cache):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/a file").touch()
    make(**variables)
    assert make.model.exists() and (tmp_path / cache / SNAPSHOT / "config.json").exists()


def test_a_damaged_cache_is_mended(make, hub, tmp_path):
    make()
    good = make.model.read_bytes()
    make.model.unlink()
    (tmp_path / "hf/hub" / SNAPSHOT / "model.safetensors").write_bytes(b"damaged")
    make()
    assert make.model.read_bytes() == good and hub.asked[2:] == ["model.safetensors"]


def test_a_wrong_or_failed_download_is_not_kept(make, hub, tmp_path):
    good = hub.files.pop("model.safetensors")
    assert "could not be downloaded" in make()
    hub.files["model.safetensors"] = good[:-1] + bytes([good[-1] ^ 1])
    assert "wrong SHA-256" in make()
    assert os.listdir(tmp_path / "hf/hub/models--maker--tiny/blobs") == [CONFIG_BLOB]
    hub.files["model.safetensors"] = good
    make()
    assert make.model.exists()


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"HF_HUB_OFFLINE": "true"}, "HF_HUB_OFFLINE"),
        ({"joiner": ""}, "cross build"),
        ({"encoder": "no"}, "--without-encoder"),
        ({"encoder": "absent"}, "absent: does not hold"),
    ],
)
def test_a_build_without_the_encoder_says_why_and_asks_no_server(make, hub, settings, cause):
    assert cause in make(**settings)
    assert not make.model.exists() and not hub.asked


def test_a_copy_or_a_tarball_needs_no_server(make, hub, tiny_encoder):
    make(encoder=tiny_encoder)
    (make.sources / "merged").mkdir()
    merged = make.model.rename(make.sources / "merged/neural.strata")
    make(joiner="")
    assert make.model.read_bytes() == merged.read_bytes() and not hub.asked


def test_unusable_adapters_do_not_stop_the_build_that_would_mend_them(make):
    (make.sources / "neural.adapters").write_bytes(b"PK")
    assert "rebuild-models.sh" in make()


def test_new_adapters_leave_no_old_model(make, tmp_path):
    make()
    os.utime(make.model, (1, 1))
    shutil.rmtree(tmp_path / "hf")
    make(HF_HUB_OFFLINE="1")
    assert not make.model.exists()


def test_each_command_that_falls_back_says_so(scenes, tmp_path):
    photo, mend = min(scenes.glob("*.jpg")), "--with-encoder=FOLDER"
    strata, trainer, _ = programs_beside(tmp_path)
    for words in ("all", photo, "-o", tmp_path / "out"), ("eval", "scale", scenes), ("info", "depth"):
        said = run(strata, *words).stderr
        assert said.count("using the light model") == 1 and mend in said
    assert not run(strata, "scale", photo, "-m", "light", "-o", tmp_path / "out").stderr
    said = run(trainer, "scale", scenes, "-o", tmp_path / "m", ranks=2, threads=1).stderr
    assert said.count("training the light method") == 1 and mend in said
    assert description(tmp_path / "m")["method"] == LIGHT_METHODS["scale"]
    for words in ("all",), ("depth", "--method", "neural"), ("depth", "--tokens", 50):
        said = run(trainer, *words, scenes, "-o", tmp_path / "n", status=1).stderr
        assert "needs --init" in said and mend in said


def test_a_neural_model_beside_the_programs_is_their_default(scenes, tiny_all, tmp_path):
    strata, trainer, _ = programs_beside(tmp_path, tiny_all)
    assert run(strata, "info", "all").stdout == run("strata", "info", tiny_all).stdout
    run(trainer, "depth", scenes, *QUICK, "-o", tmp_path / "plain")
    named = train("depth", scenes, "--init", tiny_all, *QUICK, output=tmp_path / "named")
    assert (tmp_path / "plain").read_bytes() == named.read_bytes()
