"""Search among a million signatures beside faiss, and indexing of very many files.

Each step keeps its results in the scratch folder, and a later run reuses them.
"""

import argparse
import json
import os
import sqlite3
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import faiss
import numpy as np

from bench import best_time, build_driver, run_driver
from command import build_binary, cost_of
from derived import derive

SETS = ["psb", "mcgill", "shrec11"]
QUERIES, TOP, MORE = 500, 10, 100


class Collection:
    """Signatures of one method, derived from those of real shapes; or those, less the queries."""

    def __init__(self, data: Path, scratch: Path, method: str, count: int) -> None:
        self.data, self.method, self.count = data, method, count
        self.real = scratch / f"real-{method}.index"
        stem = scratch / f"{method}-{count}"
        self.rows, self.queries = Path(f"{stem}.npy"), Path(f"{stem}-queries.npy")
        self.index, self.hnsw = Path(f"{stem}.index"), Path(f"{stem}.hnsw")
        self.truth = Path(f"{stem}-truth.json")

    def derive(self) -> None:
        if self.queries.exists():
            return
        table = self.real.with_suffix(".npy")
        if not table.exists():
            folders = (self.data / name for name in SETS)
            cost_of("index", *folders, "-o", self.real, "--method", self.method)
            cost_of("export", self.real, "-o", table)
        real = np.load(table)
        if self.count == 0:
            queries, rows = np.split(np.random.default_rng(0).permutation(real), [QUERIES])
        else:
            rows = derive(self.method, real, self.count, seed=1)
            queries = derive(self.method, real, QUERIES, seed=2)
        np.save(self.rows, rows)
        np.save(self.queries, queries)

    def build_ours(self) -> None:
        if not self.index.exists():
            cost = cost_of("import", self.rows, "-o", self.index, "--model-from", self.real)
            print(f"import: {cost}")
        if not self.truth.exists():
            self.truth.write_text(
                json.dumps(run_driver("large", self.index, self.queries, "exact"))
            )

        if self.count == 0:
            # The truth has come from exact lists; now link the same rows as a large index would.
            with closing(sqlite3.connect(self.index)) as database, database:
                database.execute("DELETE FROM graphs")
            with tempfile.TemporaryDirectory() as nothing:
                cost_of("index", nothing, "-o", self.index, "--exact-limit", 0)

    def build_peer(self) -> None:
        if self.method != "nonrigid" or self.count == 0 or self.hnsw.exists():
            return
        rows, start = np.load(self.rows, mmap_mode="r"), time.process_time()
        index = faiss.index_factory(rows.shape[1], "HNSW32,Flat")
        index.add(rows)
        print(f"faiss: {time.process_time() - start:.0f} s of processor")
        faiss.write_index(index, str(self.hnsw))

    def recall(self, found: list[list[int]], key: str = "plain") -> float:
        return shared(json.loads(self.truth.read_text())[key]["found"], found)

    def measure(self) -> None:
        """One query at a time on one thread; the peer at its least effort that recalls as much."""
        ours = run_driver("large", self.index, self.queries, "approximate")
        exact = json.loads(self.truth.read_text())
        for key, run in ours.items():
            recall, scan = self.recall(run["found"], key), exact[key]["seconds"]
            times = f"{run['seconds'] * 1e3:.3f} ms; {scan * 1e3:.1f} ms by a scan"
            print(f"{self.method}, {self.count:,}, {key}: recall@{TOP} {recall:.4f}, {times}")
        if not self.hnsw.exists():
            return
        faiss.omp_set_num_threads(1)
        peer, queries = faiss.read_index(str(self.hnsw)), np.load(self.queries)
        for effort in sorted({round(10 * 1.15**step) for step in range(34)}):
            faiss.ParameterSpace().set_index_parameter(peer, "efSearch", effort)
            # One call for all queries spares the peer Python's cost for each.
            seconds, (_, found) = best_time(3, lambda: peer.search(queries, TOP))
            recall = self.recall(found.tolist())
            print(
                f"faiss, efSearch {effort}: recall {recall:.4f}, {seconds / QUERIES * 1e3:.3f} ms"
            )
            if recall >= self.recall(ours["plain"]["found"]):
                break

    def measure_command(self) -> None:
        search = ("search", self.index, self.data / "tosca/cat3.off")
        files = [self.index, *Path(f"{self.index}-cache").iterdir()]
        for file in files:
            with file.open("rb") as opened:
                os.fsync(opened.fileno())
                os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        print(f"search, from disk: {cost_of(*search)}")
        print(f"search, again: {cost_of(*search)}")
        print(*(f"{file.name}: {file.stat().st_size / 1e6:,.0f} MB" for file in files), sep="\n")

    def measure_update(self) -> None:
        """Adds a few rows three times, searches among them, and removes them, which counts too."""
        if self.count == 0:
            return
        real, table = np.load(self.real.with_suffix(".npy")), self.index.with_suffix(".more.npz")
        names = np.arange(self.count, self.count + 3 * MORE).astype(str)
        for seed, part in enumerate(np.split(names, 3), start=3):
            np.savez(table, name=part, signature=derive(self.method, real, MORE, seed))
            print(f"import of {MORE} more: {cost_of('import', table, '-o', self.index)}")
        ours = run_driver("large", self.index, self.queries, "approximate")
        exact = run_driver("large", self.index, self.queries, "exact")
        for key, run in ours.items():
            recall = shared(exact[key]["found"], run["found"])
            print(f"after those, {key}: recall@{TOP} {recall:.4f}, {run['seconds'] * 1e3:.3f} ms")
        self.measure_command()
        print(f"removal of those {len(names)}: {cost_of('remove', self.index, *names)}")


def shared(truth: list[list[int]], found: list[list[int]]) -> float:
    pairs = zip(truth, found, strict=False)
    return statistics.mean(len({*right} & {*ours}) / TOP for right, ours in pairs)


def index_files(scratch: Path, method: str, count: int) -> None:
    """Indexes octahedra with jittered corners, a thousand to a folder, and then again."""
    folder, index = scratch / f"files-{count}", scratch / f"files-{method}-{count}.index"
    if not folder.exists():
        faces = "".join(f"3 {x} {y} {z}\n" for x, y, z in OCTAHEDRON)
        corners = np.vstack([np.eye(3), -np.eye(3)])
        shapes = corners + np.random.default_rng(0).normal(0, 0.25, (count, 6, 3))
        for number, shape in enumerate(shapes.tolist()):
            if number % 1000 == 0:
                (folder / str(number // 1000)).mkdir(parents=True)
            points = "".join(f"{x:.4f} {y:.4f} {z:.4f}\n" for x, y, z in shape)
            (folder / f"{number // 1000}/{number}.off").write_text(f"OFF\n6 8 0\n{points}{faces}")
        # Files that were written within the last two seconds are always hashed again.
        time.sleep(2)
    index.unlink(missing_ok=True)
    for run in ["first", "again"]:
        cost = cost_of("index", folder, "-o", index, "--method", method)
        print(f"{method}, {count:,} files, {run}: {cost}")


OCTAHEDRON = [
    (0, 1, 2),
    (1, 3, 2),
    (3, 4, 2),
    (4, 0, 2),
    (1, 0, 5),
    (3, 1, 5),
    (4, 3, 5),
    (0, 4, 5),
]
STEPS = ["derive", "build_ours", "measure_command", "build_peer", "measure", "measure_update"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument(
        "scratch", type=Path, help="a folder with 5 GB free for each million; 14 for auto"
    )
    parser.add_argument("--method", default="nonrigid")
    parser.add_argument("--count", type=int, default=1_000_000, help="0 takes the real ones")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    parser.add_argument("--files", action="store_true", help="index that many small meshes instead")
    parser.add_argument("--no-build", action="store_true")
    options = parser.parse_args()
    if not options.no_build:
        build_binary()
        build_driver("large")
    options.scratch.mkdir(exist_ok=True)
    if options.files:
        index_files(options.scratch, options.method, options.count)
        return
    collection = Collection(options.data, options.scratch, options.method, options.count)
    for step in options.steps:
        # A command's peak memory starts from that of the process that runs it.
        with ProcessPoolExecutor(1) as fresh:
            fresh.submit(getattr(collection, step)).result()


if __name__ == "__main__":
    main()
