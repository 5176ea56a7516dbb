import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscomm_shared.errors import FormatError, NewerFormatError
from newscomm_shared.structure import Structure
from newscomm_shared.toc import Entry, MediaFile, Toc
from newscomm_shared.usage import Usage, merge_listenings
from tests.shared.strategies import histories, structures

FILES = {role: MediaFile("a" * 64 + ".opus", 5) for role in ("audio", "structure")}
entries = st.builds(Entry, files=st.just(FILES), duration_s=st.just(1.5), title=st.text(), source=st.text())
tocs = st.builds(Toc, generation=st.integers(0, 9), entries=st.tuples(entries), usage=histories)
documents = structures | tocs | st.builds(Usage, recordings=histories)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=5,
)


def edited(document, **changes):
    return json.dumps(json.loads(document.to_bytes()) | changes).encode()


@given(documents)
def test_a_document_reads_back_the_same_even_with_keys_from_the_future(document):
    assert type(document).from_bytes(edited(document, novelty=[1])) == document


@given(documents, st.data())
def test_any_wrong_value_is_refused_or_harmless(document, data):
    content = holder = json.loads(document.to_bytes())
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (holder[key] and isinstance(holder[key], dict | list) and data.draw(st.booleans())):
            break
        holder = holder[key]
    holder[key] = data.draw(any_json)
    with suppress(FormatError):
        read = type(document).from_bytes(json.dumps(content).encode())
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
