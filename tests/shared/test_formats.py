import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscomm_shared.errors import FormatError, NewerFormatError
from newscomm_shared.structure import Structure
from newscomm_shared.toc import Entry, MediaFile, Toc
from newscomm_shared.usage import Usage, merge_listenings
from tests.fuzz.damage import changed
from tests.shared.strategies import histories, structures

FILES = {role: MediaFile("a" * 64 + ".opus", 5) for role in ("audio", "structure")}
entries = st.builds(Entry, files=st.just(FILES), duration_s=st.just(1.5), title=st.text(), source=st.text())
tocs = st.builds(Toc, generation=st.integers(0, 9), entries=st.tuples(entries), usage=histories)
documents = structures | tocs | st.builds(Usage, recordings=histories)


def edited(document, **changes):
    return json.dumps(json.loads(document.to_bytes()) | changes).encode()


@given(documents)
def test_a_document_reads_back_the_same_even_with_keys_from_the_future(document):
    assert type(document).from_bytes(edited(document, novelty=[1])) == document


@given(documents, st.data())
def test_any_wrong_value_is_refused_or_harmless(document, data):
    content = data.draw(changed(document.to_bytes()))
    with suppress(FormatError):
        read = type(document).from_bytes(content)
        assert type(document).from_bytes(read.to_bytes()) == read


def test_a_newer_version_is_named_as_such():
    with pytest.raises(NewerFormatError, match="upgrade"):
        Usage.from_bytes(edited(Usage(), version=2))


@pytest.mark.parametrize("content", [b"", b"[" * 100_000, b"\xff\xfe\x00", Usage().to_bytes()])
def test_other_content_is_refused(content):
    with pytest.raises(FormatError):
        Structure.from_bytes(content)


@pytest.mark.parametrize("name", ["../" + "a" * 64 + ".opus", "-e", "a" * 64 + ".opus\n"])
def test_a_toc_names_only_hashes(name):
    with pytest.raises(ValueError, match="SHA-256"):
        MediaFile(name, 1)


@given(histories, histories, histories)
def test_repeating_or_reordering_exchanges_changes_nothing(a, b, c):
    merged = merge_listenings(merge_listenings(a, b), c)
    assert merged == merge_listenings(c, merge_listenings(b, a)) == merge_listenings(merged, a)
    assert merged.keys() == a.keys() | b.keys() | c.keys()
