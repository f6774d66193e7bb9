import pickle
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import ConvexHull
from shapes import collection, lump, shuffled, torus

import shapeprint as sp


@pytest.fixture
def index(folder):
    index = sp.Index(folder.parent / "models.index")
    assert index.update(folder, method="shapedna").added == 12
    return index


def test_a_folder_is_indexed_and_searched(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    (folder / "bad.obj").write_text("f 1 2 3\n")
    (folder / "notes.txt").touch()
    index, stages = sp.Index("models.index"), set()
    with pytest.warns(UserWarning, match="skipped.*bad.obj"):
        report = index.update("models", progress=lambda stage, done, total: stages.add(stage))
    assert (report.shapes, report.fitted, report.unsupported) == (12, ["auto"], {"txt": 1})
    assert [path.name for path, _ in report.skipped] == ["bad.obj"]
    assert stages and stages <= {"hashing", "describing", "linking"}

    monkeypatch.chdir(folder)
    assert index.names() == list(collection()) and len(index) == 12
    hits = index.search(shuffled(torus(9, 0.35), scale=10)[0], top=4)
    assert [(hit.rank, hit.name[:5]) for hit in hits] == [(rank, "rings") for rank in (1, 2, 3, 4)]
    assert index.evaluate().scores["mAP"] == 1


def test_names_files_and_rows_give_one_ranking(index, folder):
    hits = index.search("lumps/1.ply", 12, rerank=None)
    assert hits == index.search(folder / "lumps/1.ply", 12, rerank=None, exact=True)
    names, distances = index.names(), index.distances()
    assert_allclose([hit.distance for hit in hits], np.sort(distances[names.index("lumps/1.ply")]))
    shapes = collection().values()
    assert_allclose(sp.distance_matrix(shapes, "shapedna"), distances, atol=1e-6)
    assert_allclose(sp.signatures(shapes, "shapedna"), index.signatures(), atol=1e-6)
    assert (
        pickle.loads(pickle.dumps((index, hits)))[0].search("lumps/1.ply", 12, rerank=None) == hits
    )


def test_searches_see_changes_from_any_handle(index, folder):
    assert index.search(lump(333), 1)[0].name != "new.ply"
    sp.write(folder / "new.ply", lump(333))
    assert sp.Index(index).update(folder).added == 1
    assert index.search(lump(333), 1)[0].name == "new.ply"
    index.remove("new.ply")
    assert index.search(lump(333), 1)[0].name != "new.ply"


def test_labels_text_and_duplicates(index, folder):
    index.update(labels={name: "round" if "ball" in name else 7 for name in collection()})
    assert [entry.label for entry in index.entries()] == ["round"] * 4 + ["7"] * 8
    assert set(index.evaluate().classes) == {"round", "7"}
    assert sorted(index.find("ROUND")) == index.names()[:4]
    sp.write(folder / "copy.obj", shuffled(collection()["lumps/2.ply"])[0])
    index.update(folder)
    assert ["copy.obj", "lumps/2.ply"] in index.duplicates()


def test_a_model_is_borrowed(folder, tmp_path):
    first, second = sp.Index(tmp_path / "a.index"), sp.Index(tmp_path / "b.index")
    first.update(folder, method="shape-google")
    assert second.update(folder / "rings", model_from=first).fitted == []
    assert_array_equal(second.signatures(), first.signatures()[8:])
    with pytest.raises(ValueError, match="another index"):
        first.update(folder, model_from=first)


def test_slips_raise_ordinary_errors_and_leave_no_file(index, folder, tmp_path):
    new = sp.Index(tmp_path / "new.index")
    for call in [new.names, new.update, lambda: new.update(tmp_path / "none")]:
        with pytest.raises(FileNotFoundError):
            call()
    with pytest.raises(ValueError, match="'auto'.*not 'best'") as raised:
        new.update(folder, method="best")
    assert set(re.findall("'(.*?)'", str(raised.value))) == {*sp.methods(), "best"}
    assert not new.path.exists()
    with pytest.raises(KeyError, match="neither a file nor a name"):
        index.search("none.ply")
    with pytest.raises(KeyError, match="none.ply"):
        index.remove(["balls/0.ply", "none.ply"])
    with pytest.raises(ValueError, match="not a shapeprint index"):
        sp.Index(folder / "balls/0.ply").update(folder)
    assert len(index) == 12


def test_shards_merge_into_the_whole(folder, tmp_path):
    whole, joined, *shards = (sp.Index(tmp_path / f"{name}.index") for name in "abcd")
    whole.update(folder, method="shape-google")
    pending = joined.update(folder, method="shape-google", fit_only=True).pending
    for number, shard in enumerate(shards):
        assert shard.update(folder, model_from=joined, only=pending[number::2]).added == 6
    assert joined.merge(shards).added == 12
    assert joined.entries() == whole.entries()
    assert_array_equal(joined.signatures(), whole.signatures())


@pytest.mark.parametrize("extension", ["npz", "parquet"])
def test_signatures_go_out_and_come_back(index, tmp_path, extension):
    table, copy = tmp_path / f"table.{extension}", sp.Index(tmp_path / "copy.index")
    assert index.export_signatures(table) == 12
    assert copy.import_signatures(table, model_from=index).added == 12
    assert copy.search(lump()) == index.search(lump())


def test_a_refused_import_leaves_no_index(index, tmp_path):
    new = sp.Index(tmp_path / "new.index")
    np.save(tmp_path / "rows.npy", np.ones((4, 2)))
    with pytest.raises(ValueError, match="row 0.*2 numbers"):
        new.import_signatures(tmp_path / "rows.npy", model_from=index)
    with pytest.raises(FileNotFoundError):
        new.import_signatures(tmp_path / "none.npy", method="vectors")
    assert not new.path.exists()


def test_searches_are_narrowed_by_size_and_hits_have_theirs(tmp_path):
    corners = np.array(list(np.ndindex(2, 2, 2)), float)
    faces = ConvexHull(corners).simplices
    for length in (30, 50, 100):
        sp.write(tmp_path / f"{length}.off", sp.repair((corners * [length, 20, 10], faces)).mesh)
    index = sp.Index(tmp_path / "boxes.index")
    index.update(tmp_path, method="d2")

    def names(query="50.off", **sizes):
        return {hit.name[:-4] for hit in index.search(query, **sizes)}

    assert names(length=(40, None)) == names(length=np.array([40, np.inf])) == {"50", "100"}
    assert names(length="..2in", width=20) == {"30", "50"} and not names(height=(11, 12))
    for query in ["50.off", tmp_path / "50.off", (corners * [20, 50.2, 10], faces)]:
        assert names(query, same_size=0.02) == names(query, same_size="1mm") == {"50"}
    for slip in [{"length": (60, 40)}, {"width": np.nan}, {"height": -1}, {"same_size": 2}]:
        with pytest.raises(ValueError, match=next(iter(slip))):
            names(**slip)
    hit = index.search("50.off", 1, sizes=True)[0]
    assert_allclose([*hit.size.dimensions, hit.size.area, hit.size.volume], [50, 20, 10, 3400, 1e4])
    assert hit.mirrored is False and index.search("50.off", 1)[0].size is None
