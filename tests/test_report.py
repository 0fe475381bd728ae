"""The HTML report, as headless Chromium understands it."""

import html
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from support import run, shim, train

MARKUP = "</title></svg><b id='x'>\"R&amp;D\" <!-- 写真"

# Runs in a page of its own, since the report allows no scripts.
SURVEY = """<body><iframe src="report.html" width="%d" height="800"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const texts = selector => all(selector).map(element => element.textContent.trim());
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title, headings: texts("h2"), keys: texts("article h3"), labels: texts("svg text, svg title"),
    rows: all("tr").map(row => [...row.cells].map(cell => cell.textContent.trim())),
    facts: texts("figure dd"), foreign: all("b, script, link, [href], [src]:not([src^='data:'])").length,
    pictures: all("img").map(picture => [picture.naturalWidth, picture.naturalHeight]),
    points: all("polyline").map(line => line.points.length),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth});
};
</script>"""


def write_report(folder, name):
    figures = {
        "samples": 123456,
        "accuracy": 0.876543,
        "none": None,
        "recall": {MARKUP: 0.5},
        "stage": MARKUP,
        "confusion": {"box": {"box": 1}},
    }
    photo = np.zeros((900, 1200, 3), np.uint8)
    assert shim(
        "shim_report", name, json.dumps(figures).encode(), photo, 1200, 900, bytes(folder / "report.html")
    )
    return folder / "report.html"


def survey(folder, width):
    (folder / "survey.html").write_text(SURVEY % width)
    offline = [
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files", *offline]
    command = [
        "chromium",
        *options,
        f"--user-data-dir={folder}/profile",
        "--dump-dom",
        folder / "survey.html",
    ]
    dumped = subprocess.run(
        command, capture_output=True, text=True, timeout=120, check=True, env={"HOME": folder}
    )
    return json.loads(html.unescape(re.search("<pre>(.*)</pre>", dumped.stdout)[1]))


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_page_is_whole_fits_a_phone_and_keeps_names_as_text(tmp_path):
    write_report(tmp_path, MARKUP.encode())
    page = survey(tmp_path, 380)
    assert page["foreign"] == page["overflow"] == 0
    assert page["title"] == f"Strata stage: {MARKUP}"
    assert page["rows"] == [
        ["Figure", "Result", "Baseline"],
        ["samples", "123456", "123456"],
        ["accuracy", "0.8765", "0.8765"],
        ["none", "\N{EN DASH}", "\N{EN DASH}"],
        ["recall"],
        [MARKUP, "0.5", "0.5"],
        ["stage", MARKUP, MARKUP],
    ]
    assert (page["headings"], page["keys"]) == (["Best", "Worst"], [MARKUP, "plain"])
    assert {MARKUP, "41", "1000"} <= set(page["labels"])
    assert page["facts"] == ["123456", "0.8765", MARKUP]
    assert page["pictures"] == [[480, 360]] * 4
    assert page["points"] == [3, 4, 0]


@pytest.mark.parametrize("name", [b"caf\xe9\x1b[0m", "写".encode() * 40 + b"!", b""])
def test_any_name_gives_valid_text(name, tmp_path):
    text = write_report(tmp_path, name).read_text(encoding="utf-8")
    assert not re.search(r"[\x00-\x09\x0b-\x1f]|\b(nan|inf)\b", re.sub("base64,[^']*", "", text))


def test_eval_states_the_truth_beside_an_answer_in_words(scenes, tmp_path):
    model = train("scale", scenes, "--method", "mixture", output=tmp_path / "scale.strata", threads=1)
    run("strata", "eval", "scale", scenes, "-m", model, "--report", tmp_path / "report.html", threads=1)
    articles = (tmp_path / "report.html").read_text().split("<article")[1:]
    assert len(articles) >= 3
    for article in articles:
        notes = json.loads((scenes / f"{re.search('<h3>(.*?)</h3>', article)[1]}.json").read_text())
        _, truth, prediction = re.split("<figcaption>(?:Truth|Prediction)", article)
        assert f"<dt>kind</dt><dd>{notes['kind']}</dd>" in truth
        assert "<dt>mean_depth</dt>" in truth
        assert "<dt>sigma</dt>" in prediction
