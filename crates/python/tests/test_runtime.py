"""Threads, signals, forks, pickles and help."""

import inspect
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal
from shapes import lump, sphere

import shapeprint as sp

# The call never ends by itself, and the signal comes from a thread that needs the GIL.
INTERRUPTED = """
import signal, sys, threading
import numpy as np
import shapeprint as sp

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.setswitchinterval(1000)
sp.set_threads(1)
rows = np.random.default_rng(0).normal(size=(2000, 4))
threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
try:
    sp.learn_dictionary(rows, 8, 0.1, batches=10**12)
except KeyboardInterrupt:
    print(len(sp.kmeans(rows, 200).words))
"""


def test_ctrl_c_ends_a_call_and_later_calls_do_not_wait_for_it():
    ended = subprocess.run([sys.executable, "-c", INTERRUPTED], capture_output=True, timeout=120)
    assert (ended.returncode, ended.stdout.strip(), ended.stderr) == (0, b"200", b"")


@pytest.fixture(autouse=True)
def default_threads():
    yield
    sp.set_threads(None)


def test_an_interrupted_update_stops_and_carries_on(write_folder, tmp_path):
    folder = write_folder(20)
    whole, resumed = sp.Index(tmp_path / "whole.index"), sp.Index(tmp_path / "resumed.index")
    whole.update(folder, method="shapedna")

    def interrupt(stage, done, total):
        if stage == "describing":
            raise KeyboardInterrupt

    sp.set_threads(1)
    with pytest.raises(KeyboardInterrupt):
        resumed.update(folder, method="shapedna", progress=interrupt)
    sp.set_threads(None)
    assert resumed.update(folder).added > 0
    assert_array_equal(resumed.signatures(), whole.signatures())


def values(count):
    return sp.spectrum(lump(count), 30).values


def test_results_do_not_depend_on_threads():
    counts = [40, 900] * 4
    expected = [values(count) for count in counts]
    for threads in (1, 3):
        sp.set_threads(threads)
        assert sp.get_threads() == threads
        with ThreadPoolExecutor(4) as callers:
            assert_equal(list(callers.map(values, counts)), expected)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_computes_after_its_parent_has(folder):
    index = sp.Index(folder.parent / "models.index")
    index.update(folder, method="shapedna")
    expected = [values(40), values(900)], [index.search(lump())]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        found = pool.map_async(values, [40, 900]), pool.map_async(index.search, [lump()])
        assert_equal([result.get(timeout=120) for result in found], expected)


def test_results_and_prepared_objects_pickle():
    shape = sphere(60)
    results = [sp.spectrum(shape, 4), sp.hks(shape), sp.repair(shape), sp.kmeans(shape[0], 2)]
    for result in [*results, sp.persistence(shape, shape[0][:, 0])]:
        assert_equal(vars(pickle.loads(pickle.dumps(result))), vars(result))
    prepared, solver = sp.PreparedShape(lump(60), 7, "cotangent"), sp.Geodesics(shape, "heat")
    copies = pickle.loads(pickle.dumps((prepared, solver)))
    assert_array_equal(copies[0].spectrum().values, prepared.spectrum().values)
    assert_array_equal(copies[1].distances(3), solver.distances(3))


def test_help_has_words_and_real_defaults_for_everything():
    public = [getattr(sp, name) for name in sp.__all__ if not name.startswith("_")]
    for owner in (sp.Mesh, sp.Index, sp.Geodesics, sp.PreparedShape):
        public += [member for name, member in vars(owner).items() if not name.startswith("_")]
    for member in public:
        assert member.__doc__, member
        if callable(member):
            parameters = inspect.signature(member).parameters.values()
            assert all(parameter.default is not ... for parameter in parameters), member


SHAPE, ROWS, DIAGRAM = lump(40), np.random.default_rng(0).random((6, 6)), [[0, 1], [0, 2]]
CALLS = [
    (sp.spectrum, SHAPE, 3),
    (sp.eigenvalues, SHAPE, 3),
    (sp.laplacian, SHAPE),
    (sp.eigenpairs, ROWS + ROWS.T, np.eye(6), 2),
    (sp.heat_kernel, SHAPE, 0, 0.1),
    (sp.PreparedShape, SHAPE, 9),
    (sp.simplify, SHAPE, 30),
    (sp.sample_surface, SHAPE, 5),
    (sp.hks, SHAPE, 3),
    (sp.wks, SHAPE, 3),
    (sp.scale_invariant_hks, SHAPE, 3),
    (sp.shape_dna, SHAPE, 3),
    (sp.curvatures, SHAPE, 0.1),
    (sp.geodesic_distances, SHAPE, [0]),
    (sp.Geodesics(SHAPE).farthest_points, 3, 0),
    (sp.Geodesics(SHAPE).table, [0]),
    (sp.geodesic_errors, SHAPE, [0], [[0, 0]]),
    (sp.kmeans, ROWS, 2),
    (sp.bag_of_words, ROWS, ROWS, ROWS[0]),
    (sp.lasso, ROWS, ROWS, 0.1),
    (sp.omp, ROWS, ROWS, 2),
    (sp.linear_assignment, ROWS),
    (sp.quadratic_assignment, ROWS, (2, 3)),
    (sp.match_points, ROWS, ROWS, 0.1),
    (sp.match_graphs, ROWS, ROWS, 0.1),
    (sp.place_facilities, ROWS, ROWS),
    (sp.outline_distance, [[0, 0], [1, 0], [0, 1]], [[0, 0], [1, 0], [0, 1]]),
    (sp.trace_outline, np.pad(np.ones((20, 20)), 10)),
    (sp.persistence, SHAPE, np.arange(40), 1),
    (sp.graph_persistence, DIAGRAM, ROWS[0]),
    (sp.grid_persistence, ROWS, 1),
    (sp.wasserstein, DIAGRAM, DIAGRAM, 2),
    (sp.landscapes, DIAGRAM, (0, 1)),
    (sp.evaluate, ROWS, list("aaabbb")),
    (sp.rerank, ROWS),
]
NONSENSE = [None, -1, 0, 10**15, np.nan, np.inf, [], [-1], [10**9], (10**9, 10**9), object()]
NONSENSE += [np.zeros((0, 3)), np.zeros((3, 0)), np.zeros((5, 3)), np.full((6, 6), np.nan)]
NONSENSE += [np.full((6, 6), 1e308), (np.zeros((3, 3)), [[0, 1, 2]])]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call[0].__name__)
@pytest.mark.filterwarnings("ignore:overflow:RuntimeWarning")
def test_nonsense_in_any_place_never_panics(call):
    function, *arguments = call
    function(*arguments)
    refused = 0
    for place in range(len(arguments)):
        for value in NONSENSE:
            try:
                function(*arguments[:place], value, *arguments[place + 1 :])
            except (TypeError, ValueError):
                refused += 1
    assert refused
