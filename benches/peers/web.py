"""Loads the web server with the Princeton benchmark, and with 1,000 and 100,000 small meshes."""

import argparse
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median, quantiles

from command import build_binary, shapeprint
from server import Client, megabytes, serving

CLIENTS = 32
PAGE = 48
MARKED = 10


def latency(client: Client, names: list[str]) -> None:
    client.get("search", name=names[0])
    times = []
    for name in names:
        started = time.perf_counter()
        client.get("search", name=name, top=25, details="true")
        times.append(1000 * (time.perf_counter() - started))
    slow = quantiles(times, n=20)[-1]
    print(f"Find similar: median {median(times):.1f} ms, 95th percentile {slow:.1f} ms")


def crowd(host: str, process: int, names: list[str], seconds: float) -> None:
    end = time.monotonic() + seconds

    def visit(seed: int) -> int:
        client, choice, requests = Client(host), random.Random(seed).choice, 0
        while time.monotonic() < end:
            client.get("shapes", text=choice(["plane", "chair", "m1", ""]))
            hits = client.json("search", name=choice(names), top=25, details="true")
            client.get("thumbnail", name=choice(hits)["name"])
            requests += 3
        return requests

    with ThreadPoolExecutor(CLIENTS) as pool:
        visits, memory = pool.map(visit, range(CLIENTS)), []
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(f"{megabytes(process):.0f}")
        # Any failed request raises here.
        rate = sum(visits) / seconds
    print(f"{CLIENTS} clients: no error, {rate:.0f} requests a second, MB: {', '.join(memory)}")


def feedback(client: Client, queries: list[str]) -> None:
    """Marks the first results by their class, and counts right shapes among the next ten."""
    labels = {card["name"]: card["label"] for card in client.cards()}
    before, after = [], []
    for name in queries:
        hits = [hit["name"] for hit in client.json("search", name=name, top=2 * MARKED + 1)]
        seen = hits[: MARKED + 1]
        good = [hit for hit in seen[1:] if labels[hit] == labels[name]]
        bad = [hit for hit in seen[1:] if hit not in good]
        refined = client.json("search", name=name, good=good, bad=bad, top=2 * MARKED + 1)
        unseen = [hit["name"] for hit in refined if hit["name"] not in seen][:MARKED]
        before.append(mean(labels[hit] == labels[name] for hit in hits[MARKED + 1 :]))
        after.append(mean(labels[hit] == labels[name] for hit in unseen))
    print(f"Right among the next ten: {mean(before):.1%}, and with marks {mean(after):.1%}")


def first_page(count: int, folder: Path) -> None:
    shapes, index, uniform = folder / str(count), folder / f"{count}.index", random.Random(0).random
    shapes.mkdir()
    for number in range(count):
        corners = "".join(f"{uniform()} {uniform()} {uniform()}\n" for _ in range(4))
        faces = "3 0 1 2\n3 0 3 1\n3 1 3 2\n3 0 2 3\n"
        (shapes / f"part{number}.off").write_text(f"OFF\n4 4 0\n{corners}{faces}")
    shapeprint("index", shapes, "-o", index, "--method", "shells")
    lists, pages = [], []
    for _ in range(5):
        started = time.perf_counter()
        with serving(index) as (host, _):
            client = Client(host)
            cards = client.json("shapes", limit=PAGE)["shapes"]
            lists.append(1000 * (time.perf_counter() - started))
            for card in cards:
                client.get("thumbnail", name=card["name"])
            pages.append(1000 * (time.perf_counter() - started))
    print(
        f"{count} shapes, from launch: first page {median(lists):.0f} ms,"
        f" with its thumbnails {median(pages):.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--no-build", action="store_true")
    arguments = parser.parse_args()
    if not arguments.no_build:
        build_binary()
    psb = arguments.data / "psb"
    with tempfile.TemporaryDirectory() as scratch:
        index = Path(scratch) / "psb.index"
        for split in ("train", "test"):
            labels = psb / f"classification/v1/base/{split}.cla"
            shapeprint("index", psb / "db", "-o", index, "--labels", labels)
        with serving(index) as (host, process):
            client = Client(host)
            names = [card["name"] for card in client.cards()]
            test_split = (psb / "classification/v1/base/test.cla").read_text().splitlines()
            held_out = {f"m{line.strip()}" for line in test_split}
            latency(client, names)
            feedback(client, [name for name in names if Path(name).stem in held_out])
            crowd(host, process, names, arguments.seconds)
        for count in (1000, 100_000):
            first_page(count, Path(scratch))


if __name__ == "__main__":
    main()
