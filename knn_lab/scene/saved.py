"""The one saved form, shared by the browser's storage, links and files. Reading it runs no code."""

import base64
import codecs
import re
import zlib
from collections.abc import Iterable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from knn_lab.data import room
from knn_lab.data.dataset import Dataset
from knn_lab.scene import migrations, sources
from knn_lab.scene.lesson import MAX_STEPS
from knn_lab.scene.work import Work

VERSION = 3
MAX_FILE_BYTES = 320_000_000  # Room for the most that `check_size` allows, even if it does not compress.
MAX_LINK_LENGTH = 8_000
MAX_UNPACKED_LINK = 2_000_000
BYTES_PER_NUMBER = 11  # in a file, at most

_DATA_OPENS = ',"data":['


class _Version(Struct):
    knn_lab: int


class _Form(_Version, forbid_unknown_fields=True):
    work: Raw
    data: Annotated[list[sources.Source], Meta(max_length=4 * MAX_STEPS + 2)]


def datasets_in(work: Work) -> tuple[Dataset, ...]:
    return tuple(dict.fromkeys(scene.data for scene in work.scenes))


def check_size(work: Work) -> None:
    sources.check_size(datasets_in(work))


def write(work: Work) -> str:
    return join(write_head(work), map(sources.write, datasets_in(work)))


def write_file(work: Work) -> bytes:
    room.need(3 * BYTES_PER_NUMBER * sources.numbers_in(datasets_in(work)))
    return write(work).encode()


def write_head(work: Work, version: int = VERSION) -> str:
    """The form up to its data, which can be large and changes less often. Scenes name their data by number."""
    body = msgspec.json.encode(work, enc_hook=datasets_in(work).index)
    return f'{{"knn_lab":{version},"work":{body.decode()}{_DATA_OPENS}'


def head_of(form: str) -> str:
    """What `write_head` gave for this form."""
    return form[: form.find(_DATA_OPENS) + len(_DATA_OPENS)]


def join(head: str, data: Iterable[str]) -> str:
    return head + ",".join(data) + "]}"


def read(content: str | bytes) -> Work:
    """Raises ValueError, in words for the user, if this is not a whole saved form that this release knows.

    Raises NoRoom if it may be, but there is no memory for it.
    """
    if len(content) > MAX_FILE_BYTES:
        raise ValueError(f"This scene is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    room.need(len(content))
    if isinstance(content, bytes):
        content = content.removeprefix(codecs.BOM_UTF8)
    try:
        version = msgspec.json.decode(content, type=_Version).knn_lab
        if 1 <= version <= VERSION:
            return _work(msgspec.json.decode(content, type=_Form))
    except (ValueError, msgspec.MsgspecError, RecursionError, zlib.error) as error:
        raise ValueError(f"This is damaged, or is not a KNN Lab scene. {_cause(error)}".strip()) from None
    if version > VERSION:
        raise ValueError(f"This scene is from a newer KNN Lab (format {version}). Upgrade to open it.")
    raise ValueError(f"This scene is damaged: there is no format {version}.")


def _cause(error: Exception) -> str:
    """The lab's own words if it has any, and otherwise the entry that the decoder stopped at."""
    for cause in (error, error.__cause__):
        if type(cause) is ValueError:
            return str(cause)[:200].rstrip(".") + "."
    entries = re.findall(r"(?:field `|\$[\w.\[\]]*\.)(\w{1,40})", str(error))
    return f"Its entry “{entries[0]}” is missing, unknown or out of range." if entries else ""


def _work(form: _Form) -> Work:
    datasets = sources.read(form.data)

    def by_number(_: type, number: Any) -> Dataset:
        if type(number) is not int or not 0 <= number < len(datasets):
            raise ValueError("A scene names data that is not there")
        return datasets[number]

    content: Raw | bytes = form.work
    if form.knn_lab < VERSION:
        content = msgspec.json.encode(migrations.upgraded_json(msgspec.json.decode(content), form.knn_lab))
    work = msgspec.json.decode(content, type=Work, dec_hook=by_number)
    return migrations.with_splits_of_format_1(work) if form.knn_lab == 1 else work


def write_link(work: Work) -> str | None:
    """The value of `?scene=`, or None if it would be too long to travel."""
    if sources.numbers_in(datasets_in(work)) > sources.MAX_READABLE:
        return None
    content = write(work).encode()
    code = base64.urlsafe_b64encode(zlib.compress(content, 9)).rstrip(b"=")
    return code.decode() if len(code) <= MAX_LINK_LENGTH and len(content) < MAX_UNPACKED_LINK else None


def read_link(code: str) -> Work:
    if len(code) > MAX_LINK_LENGTH:
        raise ValueError(f"This link is over the limit of {MAX_LINK_LENGTH:,} characters.")
    unpacker = zlib.decompressobj()
    try:
        content = unpacker.decompress(base64.urlsafe_b64decode(code + "=="), MAX_UNPACKED_LINK)
    except (ValueError, zlib.error):
        raise ValueError("This link is damaged. Copy the whole of it again.") from None
    if not unpacker.eof:
        is_large = len(content) == MAX_UNPACKED_LINK
        raise ValueError("This link unpacks to more than the limit of 2 MB." if is_large else "This link is cut short.")
    return read(content)
