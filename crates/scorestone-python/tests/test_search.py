import pytest

import scorestone


def test_a_search_gives_what_the_command_gives(book, command):
    found = book.search(r"DO [01]$", ignore_case=True, context=1, role="user", candidate="hasty")
    flags = ["-i", "-C", "1", "--role", "user", "--candidate", "hasty"]
    assert found.to_dict() == command("search", "demo", r"DO [01]$", *flags)
    assert (found.searched, found.matching, found.withheld) == (16, 4, 0)
    assert [match["excerpt"] for match in found.matches] == ["do 0", "do 0", "do 1", "do 1"]
    assert found.to_dict()["with_match"]["pass_rate"] == 0.5
    assert "hasty on task-1  failed, reward 0.000\n[1] user\n1:do 1\n" in repr(found)


def test_its_keywords_narrow_and_widen_it(book):
    def found(pattern, **options):
        result = book.search(pattern, **options)
        return result.matching, len(result.matches)

    assert found("careful on") == (0, 0)
    assert found("careful on", attachments=True) == (16, 16)
    assert found("o.", fixed=True) == (0, 0)
    assert found("ok", part=["tool_call", "tool_result"]) == (0, 0)
    assert found("ok", part="text", limit=3) == (32, 3)
    assert found("ok", count=True, only="failed") == (14, 0)
    assert "and 12 more in .matches" in repr(book.search("ok"))


@pytest.mark.parametrize(
    "options", [{"context": -1}, {"part": "calls"}, {"role": "usr"}, {"fixed": "yes"}, {"typo": 1}]
)
def test_bad_keywords_are_refused(book, options):
    with pytest.raises(scorestone.UsageError):
        book.search("ok", **options)


def test_bad_and_costly_patterns_are_refused(book):
    with pytest.raises(scorestone.UsageError, match="unclosed group"):
        book.search("(")
    with pytest.raises(scorestone.RefusedError, match="too costly"):
        book.search("(a{999}){999}")
