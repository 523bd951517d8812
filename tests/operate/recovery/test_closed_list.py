"""The list of closed accounts, as people save it."""

import pytest

from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate.recovery.closed_list import read


@pytest.mark.parametrize(
    "text",
    [
        "auth0|7\n007\n",
        '\ufeff"auth0|7"\r\n\r\n 007 ',
        "auth0|7,,\n007,,\n",
        "user_id;;\nauth0|7;;\n007;;\n",
        "User ID\nauth0|7\n007\n",
        'Closed in March;\n;\nDate;userId\n"1; 3";auth0|7\n;\n2.3.;007\n',
        "user\tnote\nauth0|7\ta, b\n007\n",
    ],
)
def test_ids_are_read_as_text(tmp_path, text):
    (tmp_path / "closed.csv").write_bytes(text.encode())
    assert list(read(tmp_path / "closed.csv")) == ["auth0|7", "007"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n", "the file is empty"),
        ("ada".encode("utf-16"), "not UTF-8"),
        (b"id,date\nada,today\n", "line 1: give one id a line, or name"),
        (b'["ada"]', "line 1: give one id a line"),
        (b"user_id\nada, bob\n", "line 2: more cells"),
        (b"user_id\nada;today\n", "line 2: more cells"),
        (b"date,user_id\ntoday,\n", "line 2: the user_id is missing"),
        (b"user_id\nada\x00\n", "line 2: the id has a control character"),
        (b"user,user_id\nAda,7\n", "two columns"),
        (b"user_id\n1.08E+20\n", "line 2: a spreadsheet rounded"),
        (b'user_id\n"ada\nbob\n', "a quote is not closed"),
    ],
)
def test_a_doubtful_file_is_refused(tmp_path, content, cause):
    (tmp_path / "closed.csv").write_bytes(content)
    with pytest.raises(CommandError, match=cause):
        read(tmp_path / "closed.csv")
