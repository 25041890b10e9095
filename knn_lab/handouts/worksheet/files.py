"""The set of files, as a folder or a zip. Questions and keys lie apart, so that one folder can be handed out."""

import hashlib
import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from knn_lab.data import pace
from knn_lab.handouts.worksheet.key import answers_csv, key_sheet
from knn_lab.handouts.worksheet.paper import TITLE, document, question_sheet
from knn_lab.handouts.worksheet.question import Question

QUESTIONS, KEYS, ANSWERS = "questions/all.html", "keys/all.html", "keys/answers.csv"
RECORD = ".knn-lab-worksheet"  # the digest and name of each file that was written
_ENTRY = re.compile(r"^([0-9a-f]{64}) ((?:questions|keys)/[\w-]+\.(?:html|csv))$", re.MULTILINE)

Files = dict[str, bytes]


def files_of(questions: Sequence[Question], seed: int | None = None) -> Files:
    """With a seed, they are numbered variants, and each also has a file of its own."""
    sheets, keys = [], []
    for place, question in enumerate(pace.through(questions, "Working the keys"), start=1):
        variant = None if seed is None else place
        sheets.append(question_sheet(question, variant))
        keys.append(key_sheet(question, variant, seed or 0))
    files = {QUESTIONS: document(TITLE, sheets), KEYS: document(f"Key: {TITLE}", keys), ANSWERS: answers_csv(questions)}
    if seed is not None:
        for place, sheet in enumerate(sheets, start=1):
            files[f"questions/variant-{place:03}.html"] = document(f"{TITLE}, variant {place}", [sheet])
    return files


def zipped(files: Files) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in files.items():
            entry = zipfile.ZipInfo(name)  # It has a fixed date, so the same files give the same bytes.
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, file, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def write(folder: Path, files: Files) -> None:
    """Replaces an earlier run's files. If that would cost any other file, or an edit, it raises ValueError first."""
    for path in (folder, *{(folder / name).parent for name in files}):
        if path.exists() and not path.is_dir():
            raise ValueError(f"{path} is a file, not a folder. Name another folder.")
    record = folder / RECORD
    earlier = set(_ENTRY.findall(record.read_text("utf-8", "replace"))) if record.exists() else set()
    stale = {name for _, name in earlier} - files.keys()
    for name in sorted(files.keys() | stale):
        path = folder / name
        if path.is_symlink() or (path.exists() and not (path.is_file() and _entry(name, path.read_bytes()) in earlier)):
            raise ValueError(
                f"{path} was not made by this command, or has been changed since. "
                "Move it, or name another folder. Nothing was written."
            )
    entries = {_entry(name, content) for name, content in files.items()}
    folder.mkdir(parents=True, exist_ok=True)
    _note(record, earlier | entries)  # A run that is cut short can then be repeated.
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    for name in stale:
        (folder / name).unlink(missing_ok=True)
    _note(record, entries)


def _entry(name: str, content: bytes) -> tuple[str, str]:
    return hashlib.sha256(content).hexdigest(), name


def _note(record: Path, entries: set[tuple[str, str]]) -> None:
    record.write_text("".join(f"{digest} {name}\n" for digest, name in sorted(entries)), "utf-8")
