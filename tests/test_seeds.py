import pytest

from webmine.errors import WebmineError
from webmine.seeds import read_seeds, seed_url, split_seeds


@pytest.mark.parametrize(
    ("text", "seeds"),
    [
        ("http://a.test/,HTTP://b.test/x", ["http://a.test/", "HTTP://b.test/x"]),
        ("a.test,b.test:81, c.test/x,d.test/", ["a.test", "b.test:81", "c.test/x", "d.test/"]),
        ("http://a.test/,b.test,", ["http://a.test/", "b.test"]),
        ("http://a.test/map?at=1,2,b.html", ["http://a.test/map?at=1,2,b.html"]),
        ("http://me:pass,word@a.test/", ["http://me:pass,word@a.test/"]),
    ],
)
def test_commas_divide_seeds_but_not_urls(text, seeds):
    assert split_seeds(text) == seeds


@pytest.mark.parametrize(
    "content",
    [
        "http://a.test/x\n\n# later\nb.test  # soon\n",
        "My sites\n\nName,Website\nAlpha,http://a.test/x\nBeta,b.test\n,\n",
        'name,notes,website\nNode.js,"two\nlines",http://a.test/x\nJ.Crew,,b.test\n',
        'domain,url,note\na.test,http://a.test/x,"27 inch\nb.test,,\n',
        "sep=;\nurl;owner\nhttp://a.test/x;ann\nb.test;bo\n",
        "Alpha\thttp://a.test/x\r\nBeta\tb.test\r\n",
        "```text\n1. [Alpha](http://a.test/x)\n2. 'b.test'\n```\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_seeds_file_is_read_however_it_was_saved(tmp_path, content, encoding):
    (tmp_path / "seeds.txt").write_text(content, encoding)
    assert read_seeds(tmp_path / "seeds.txt") == ["http://a.test/x", "b.test"]


def test_a_line_without_an_address_is_named(tmp_path):
    (tmp_path / "seeds.txt").write_text("a.test\nintranet\n")
    with pytest.raises(WebmineError, match="line 2"):
        read_seeds(tmp_path / "seeds.txt")


def test_a_bad_seeds_password_is_not_repeated():
    with pytest.raises(WebmineError) as refusal:
        seed_url("http://me:hunter/2@a.test/")
    assert "hunter" not in str(refusal.value)
