import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tuner.formats.markdown import code, table, text

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
NASTY = st.text(alphabet="a1 _*`|\\<>[]()!#&;~$-+=.\n\"'", min_size=1).filter(str.strip)


def inlines(markdown):
    return [token.children for token in PARSER.parse(markdown) if token.type == "inline"]


@given(NASTY)
def test_text_renders_as_one_paragraph_of_itself(value):
    assert [token.type for token in PARSER.parse(text(value))] == ["paragraph_open", "inline", "paragraph_close"]
    ((child,),) = inlines(text(value))
    assert (child.type, child.content) == ("text", " ".join(value.split()))


@given(NASTY, NASTY.filter(lambda value: "\\" not in value))
def test_cells_stay_in_their_columns(prose, span):
    *_, (first,), (second,), (last,) = inlines(table(["a", "b", "c"], [[text(prose), code(span), "end"]]))
    assert (first.type, first.content) == ("text", " ".join(prose.split()))
    assert (second.type, second.content) == ("code_inline", " ".join(span.split()))
    assert last.content == "end"


@pytest.mark.parametrize("plain", ["sm_90", "-5.0%", "128x64 s3 w4", "1.5x"])
def test_ordinary_text_needs_no_backslash(plain):
    assert text(plain) == plain


def test_nobody_is_mentioned():
    assert "@team" not in table(["a"], [[text("ask @team")]])
