"""Markdown and formulas, and TOML lessons as people write them."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_lab.figures.rich_text import rich_text
from knn_lab.scene import migrations, saved
from knn_lab.visitor import files

FILL = {"k": "<7>"}.get
PIECES = [*'\\`*_$[]{}()<>&#-+.!"\n a1', "{k}", "$$", "1. ", "- ", "](https://a.b)", "&lt;", "<img src=x onerror=y>"]
LATEX = [
    *"{}^_&",
    "\\text{",
    "\\href{javascript:x}{",
    "\\style{a:b}{",
    "\\includegraphics{x}",
    "\\frac",
    "\\color{",
    "</math>",
]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (
            "*a* **b** `{k}`\n{k} \\{k} {n}",
            "<p><em>a</em> <strong>b</strong> <code>{k}</code><br>&lt;7&gt; {k} {n}</p>",
        ),
        ("3. a", '<ol start="3"><li><p>a</p></li></ol>'),
        ("<b>a</b> &amp;", "<p>&lt;b&gt;a&lt;/b&gt; &amp;amp;</p>"),
        ("$5 or $6", "<p>$5 or $6</p>"),
        ("[a](javascript:b)", "<p>[a](javascript:b)</p>"),
        ("$x^{k}$", '<p><math display="inline"><mrow><msup><mi>x</mi><mrow><mi>k</mi></mrow></msup></mrow></math></p>'),
    ],
)
def test_what_text_becomes(typed, shown):
    assert rich_text(typed, FILL) == shown


@pytest.mark.parametrize("latex", ["x^", "\\left(", "\\def\\a{\\a\\a}\\a", "{" * 2_000])
def test_a_formula_that_cannot_be_read_is_shown_as_typed(latex):
    assert re.fullmatch(
        rf'<p><code class="knn-unread"[^>]*>{re.escape(latex)}</code></p>', rich_text(f"${latex}$", FILL)
    )


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES + LATEX), max_size=12).map("".join), st.sampled_from(["", "$"]))
def test_no_text_brings_in_an_element_that_runs_or_loads(typed, fence):
    for name, attributes in re.findall(r"<(\w+)([^>]*)>", rich_text(fence + typed + fence, FILL)):
        assert name in ("p", "br", "em", "strong", "code", "ul", "ol", "li", "a") or name.startswith("m")
        names = set(re.findall(r'(\w+)="[^"]*"', attributes))
        assert not names & {"style", "src", "onerror"}
        assert "href" not in names or (name, 'href="https://' in attributes) == ("a", True)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_the_plain_text_of_an_earlier_format_reads_as_it_did(plain):
    work = {"scene": {}, "lesson": {"steps": [{"text": plain, "scene": {}}]}}
    shown = rich_text(migrations.upgraded_json(work, 2)["lesson"]["steps"][0]["text"], FILL)
    assert html.unescape(re.sub("</?p>|<br>", " ", shown)).split() == plain.split()


LESSON = """title = "Süß"
[[steps]]
text = '''
One
line.
- $\\frac{1}{2}$'''
scene.data = [[0, 1, "cat"], [2, 0, "dog"]]
claims = ["__import__('pathlib').Path('ran').touch()"]
[steps.question]
kind = "class"
answer = "dog"
"""


def read(content):
    return files.read("Mine.TOML", content if isinstance(content, bytes) else content.encode())


def test_a_toml_lesson_opens_and_runs_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    work = read(LESSON)
    [step] = work.lesson.steps
    assert (step.text, step.scene.classes, step.question.answer) == ("One line.\n- $\\frac{1}{2}$", ("cat", "dog"), 1)
    assert (list(tmp_path.iterdir()), "import" in saved.write(work)) == ([], False)
    assert saved.write(read("\ufeff" + LESSON.replace("\n", "\r\n"))) == saved.write(work)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('title = "Süß"', "", "needs a title"),
        ("[[steps]]", "[[steps]", "line 2"),
        ("'''", '"""', "single quotes"),
        ("claims", "claim", "Step 1: There is an unknown field claim"),
        ("claims = [", "controls = [", "no controls called"),
        ("claims", "scene.lens = 'x'\nclaims", "no view called 'x'"),
        ("claims", "scene.kk = 1\nclaims", "no setting called 'kk'"),
        ("claims", "scene.k = 0\nclaims", "k must be a whole number"),
        ("claims", "scene.used = 'x'\nclaims", "used cannot be read"),
        ("claims", "scene.row = 9\nclaims", "no row"),
        ("claims", "facts.a = { of = 'b' }\nclaims", "no kind of fact called 'b'"),
        ("claims", "facts.a = { of = 'k', kk = 1 }\nclaims", "no setting called 'kk'"),
        ('[[0, 1, "cat"], [2, 0, "dog"]]', '"nothing"', "no data set called"),
        ('[[0, 1, "cat"], [2, 0, "dog"]]', "[[0, 1]]", "data cannot be read"),
        ('[[0, 1, "cat"], [2, 0, "dog"]]', "{ size = 1000000 }", "size"),
        ('answer = "dog"', 'answer = "cow"', "'cow', is no class or fact"),
        ('"class"', '"choice"\nchoices = ["a", "b"]', "one of its choices"),
        ('"class"', '"essay"', "kind is"),
    ],
)
def test_a_slip_in_a_toml_lesson_is_named(old, new, message):
    with pytest.raises(ValueError, match=message):
        read(LESSON.replace(old, new))


def test_a_toml_file_in_another_encoding_or_past_a_limit_is_refused():
    step = "[[steps]]\ntext = ''\nscene.data = { size = 100000 }\n"
    for content, message in (
        (LESSON.encode("cp1252"), "UTF-8"),
        (" " * 3_000_000, "2 MB"),
        ("a = " + "[" * 100_000, "not valid"),
        ("title = ''\n" + step * 121, "1 to 120"),
        ("title = ''\n" + step * 40, "Step 31: .* 3,000,000"),
    ):
        with pytest.raises(ValueError, match=message):
            read(content)
