import pytest

from gazegraph.errors import InputError
from gazegraph.files.storage import parse_yaml, read_text, write_text

NESTED = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 10)
)


@pytest.mark.parametrize("text", [NESTED, "a: &a [*a]"], ids=["nested", "circular"])
def test_aliases_that_multiply_are_refused(text):
    with pytest.raises(InputError, match="aliases repeat too much"):
        parse_yaml(text, "targets.yaml")


def test_ordinary_aliases_are_followed():
    assert parse_yaml("a: &size [1, 2]\nb: *size", "")["b"] == [1, 2]


def test_a_private_file_is_its_owners_alone_even_where_it_replaces_a_public_one(tmp_path):
    write_text(tmp_path / "report.html", "old")
    write_text(tmp_path / "report.html", "new", private=True)
    assert (tmp_path / "report.html").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["É,1", "x°,µ\n", "Müller;2\n", "a\N{NO-BREAK SPACE}b"])
def test_short_text_is_read_in_the_encodings_that_people_save(tmp_path, encoding, text):
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.csv", 100) == text
