"""The homework runs in a real kernel, solved and unsolved."""

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.test_homework import SOLUTION

ROOT = Path(__file__).parents[1]
ANSWERS = {re.match(r"def (\w+)", source)[1]: source for source in SOLUTION.strip().split("\n\n")}
ANSWERS["my_k"] = "my_k = int(accuracies.argmax()) + 1"


@pytest.fixture
def notebook(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))  # The user's own python3 kernel may be another Python.
    return nbformat.read(ROOT / "examples" / "homework.ipynb", as_version=4)


def exercises(notebook):
    return {tag.removeprefix("exercise-"): cell for cell in notebook.cells for tag in cell.metadata.get("tags", [])}


def run(notebook):
    """What it prints, and how many figures it shows. A traceback in any cell raises."""
    with ThreadPoolExecutor(1) as thread:  # Playwright keeps an event loop running in this one.
        thread.submit(NotebookClient(notebook, timeout=180).execute).result()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    figures = sum("application/vnd.plotly.v1+json" in output.get("data", {}) for output in outputs)
    return "".join(output.get("text", "") for output in outputs), figures


def test_it_is_handed_out_with_no_output_and_no_solution(notebook):
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    assert list(exercises(notebook)) == ["measure", "rank", "keep", "vote", "my_classify", "my_k"]
    assert all("Your code here" in cell.source and "return" not in cell.source for cell in exercises(notebook).values())


def test_solved(notebook):
    for name, cell in exercises(notebook).items():
        cell.source = ANSWERS[name]
    printed, figures = run(notebook)
    assert (printed.count("agrees with the definition"), figures) == (9, 5)
    assert int(re.search(r"gets (\d+) of 80 right", printed)[1]) > 60
    assert "http://127.0.0.1:8501/?scene=" in printed


def test_unsolved(notebook):
    printed, figures = run(notebook)
    assert (printed.count("is not written yet"), figures) == (5, 4)
    assert "First get my_classify through its check" in printed
