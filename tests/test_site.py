"""`knn-lab site`: what it writes, and what it refuses before it writes anything."""

import os
import re
import sys
import tomllib

import numpy as np
import pytest
from scipy import special

from knn_lab.data.bundled import BUNDLED
from knn_lab.scene import saved
from knn_lab.scene.work import Work
from knn_lab.ui.site import build, downloads
from knn_lab.visitor import sharing
from tests.browser import ROOT, example
from tests.scenes import generated
from tests.site import knn_lab_site


def refusal(*words, **options):
    done = knn_lab_site(*words, **options)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    return done.stderr


def test_it_is_small_names_no_other_host_and_gives_credit(site):
    files = [path for path in site.folder.rglob("*") if path.is_file() and not path.name.startswith("first-")]
    assert sum(path.stat().st_size for path in files if path.name != "licences.txt") < 10_000_000
    assert not re.findall("https?:", (site.folder / "index.html").read_text(encoding="utf-8"))
    notices = (site.folder / "licences.txt").read_text(encoding="utf-8-sig")
    libraries = "KNN Lab", "Plotly", "SIL OPEN FONT", "NumPy Developers", "msgspec", "latex2mathml", "Mozilla Public"
    assert [name for name in (*libraries, *(one.credit for one in BUNDLED.values())) if name not in notices] == []


def test_a_folder_that_it_did_not_make_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    for target in (tmp_path, tmp_path / "index.html"):
        assert "is not a site that this command made" in refusal(target)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("index.html", "mine")]


@pytest.mark.parametrize(
    ("option", "name", "content", "message"),
    [
        ("--lesson", "gone.toml", None, "gone.toml"),
        ("--lesson", "bad.toml", "title = 1", "bad.toml: A lesson needs a title"),
        ("--lesson", "a.knn.json", saved.write(Work(generated("moons"))), "holds no lesson"),
        ("--lesson", "Scaling.toml", example("lessons.md", "toml"), "has the name “scaling” already"),
        ("--scene", "a.knn.json", saved.write(Work(generated("moons", size=20_001))), "up to 20,000 points"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_named(tmp_path, option, name, content, message):
    if content:
        (tmp_path / name).write_text(content, encoding="utf-8")
    assert message in refusal(tmp_path / "site", option, tmp_path / name)
    assert not (tmp_path / "site").exists()


def test_without_npm_or_the_network_it_says_so(tmp_path, site):
    assert "needs Node.js with npm" in refusal(tmp_path / "site", env=os.environ | {"PATH": str(tmp_path)})
    offline = {"npm_config_offline": "true", "npm_config_cache": str(tmp_path / "cache")}
    assert "needs the network" in refusal(tmp_path / "site", env=os.environ | offline)
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(("tool", "wrong"), [("npm", "sha512-AAAA"), ("pip", "0" * 64)])
def test_a_file_with_another_hash_is_not_used(tmp_path, monkeypatch, site, tool, wrong):
    package = list(downloads.PINS[tool])[-2]
    monkeypatch.setitem(downloads.PINS, tool, {package: wrong})
    with pytest.raises(ValueError, match=r"(?i)hash"):
        downloads.from_npm(package, tmp_path) if tool == "npm" else downloads.from_pip(tmp_path / "out", tmp_path)


def test_its_colours_are_the_full_labs():
    themes = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))["theme"]
    written = re.findall(r"--\w+: (#\w{6})", (build.STATIC / "site.css").read_text(encoding="utf-8"))
    assert written == [*themes["light"].values(), *themes["dark"].values()]


def test_an_address_stays_text_in_the_snippet():
    link = sharing.link('https://a.b/"><script>', Work(generated("moons")))
    assert sharing.snippet(link).startswith('<iframe src="https://a.b/&quot;&gt;&lt;script&gt;/?embed&amp;scene=')


def test_the_normal_distribution_without_scipy(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.spatial", None)
    exec((ROOT / "knn_lab" / "core" / "compiled.py").read_text(encoding="utf-8"), names := {})
    z = np.linspace(-30, 8, 40).reshape(8, 5)
    assert (names["HAS_SCIPY"], names["ndtr"](z)) == (False, pytest.approx(special.ndtr(z), rel=1e-12, abs=0))
