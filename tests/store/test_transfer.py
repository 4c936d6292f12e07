import io

import pytest

from frusta.errors import InputError
from frusta.scene.document import Document
from frusta.store.transfer import export_presets, import_presets


def exported(store):
    output = io.BytesIO()
    export_presets(store, output)
    return output.getvalue().splitlines(keepends=True)


@pytest.fixture
def filled(other_store, monkeypatch):
    """Five presets of one owner, over several batches and chunks."""
    monkeypatch.setattr("frusta.store.transfer._BATCH", 2)
    monkeypatch.setattr("frusta.store.transfer.CHUNK_BYTES", 4)
    mesh = other_store.put_asset(b"a mesh's bytes")
    document = Document.model_validate({"objects": [{"mesh": mesh}]})
    preset, key = other_store.create_preset("Größe\n\u2028", document)
    other_store.update_preset(preset.id, "second", Document(title="2"), key)
    for name in "abcd":
        other_store.create_preset(name, Document(), key)
    return preset.id, key, mesh


def test_everything_moves_and_moving_twice_changes_nothing(other_store, store, filled):
    preset_id, key, mesh = filled
    gone, idle_key = other_store.create_preset("gone", Document())
    other_store.delete_preset(gone.id, idle_key)
    lines = exported(other_store)
    assert import_presets(store, lines) == {"added": 5}
    assert import_presets(store, lines) == {"unchanged": 5}
    assert store.list_presets(key) == other_store.list_presets(key)
    assert store.list_presets(idle_key) == ([], None)
    assert store.get_preset(preset_id, 1) == other_store.get_preset(preset_id, 1)
    assert store.get_asset(mesh) == b"a mesh's bytes"
    assert exported(store) == lines


def test_later_revisions_are_added_and_rival_ones_refused(other_store, store, filled):
    preset_id, key, _ = filled
    import_presets(store, exported(other_store))
    other_store.update_preset(preset_id, "third", Document(), key)
    assert import_presets(store, exported(other_store)) == {"extended": 1, "unchanged": 4}
    assert store.get_preset(preset_id).name == "third"
    store.update_preset(preset_id, "here", Document(), key)
    other_store.update_preset(preset_id, "there", Document(), key)
    new, _ = other_store.create_preset("new", Document(), key)
    with pytest.raises(InputError, match=f"{preset_id} is already here"):
        import_presets(store, exported(other_store))
    assert store.get_preset(preset_id).name == "here"
    assert store.get_preset(new.id) is None


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines[:-1], "cut off"),
        (lambda lines: lines[:-2] + lines[-1:], "lines missing"),
        (lambda lines: lines[:1] + lines[2:], "asset .* is damaged"),
        (lambda lines: [*lines[:-2], lines[-2][:40]], r"line \d+ is not from"),
        (lambda lines: [lines[0].replace(b"1", b"2"), *lines[1:]], "newer Frusta"),
        (lambda lines: [], "not a Frusta export"),
    ],
)
def test_a_damaged_export_adds_no_preset(other_store, filled, damage, message):
    preset_id, key, _ = filled
    lines = exported(other_store)
    other_store.delete_preset(preset_id, key)
    with pytest.raises(InputError, match=message):
        import_presets(other_store, damage(lines))
    assert other_store.get_preset(preset_id) is None


def test_an_export_that_passed_through_windows_reads_the_same(other_store, filled):
    text = b"\xef\xbb\xbf" + b"".join(exported(other_store)).replace(b"\n", b"\r\n") + b"\r\n"
    assert import_presets(other_store, io.BytesIO(text)) == {"unchanged": 5}
