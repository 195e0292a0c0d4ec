import socket
import urllib.request
from urllib.parse import urlsplit

import pytest

import scorestone


def first_page(viewer):
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    with opener.open(viewer.url) as answer:
        return answer.read().decode()


def test_a_viewer_serves_until_it_is_closed(room, book):
    with room.view("demo", open=False) as viewer:
        assert "careful" in first_page(viewer)
        assert "serving" in repr(viewer)
        assert "token" not in repr(viewer)
    assert "closed" in repr(viewer)
    viewer.wait()
    viewer.close()
    with room.view(port=urlsplit(viewer.url).port, open=False) as again:
        assert "Experiments" in first_page(again)


def test_a_viewer_shows_what_its_process_is_recording(room):
    with room.view(open=False) as viewer, room.experiment("live") as experiment:
        assert "no experiments yet" in first_page(viewer)
        experiment.record(candidate="a", environment="t", passed=True)
        assert "<strong>1 Attempt</strong> recorded" in first_page(viewer)


def test_an_absent_board_and_a_port_in_use_are_errors(room, book):
    with pytest.raises(scorestone.NotFoundError):
        room.view("absent", open=False)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(OSError, match="in use"):
        room.view(port=taken.getsockname()[1], open=False)


@pytest.mark.parametrize("with_evidence", [False, True])
def test_a_site_has_evidence_only_when_asked(book, folder, with_evidence):
    book.write_site("site", with_evidence=with_evidence)
    assert "careful" in (folder / "site/index.html").read_text("utf-8")
    files = [file.read_text("utf-8") for file in (folder / "site").iterdir()]
    assert any("careful on 3" in text for text in files) == with_evidence
