"""Every route of the web page, on its first use in a new server."""

import json
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from bench import best_time
from command import Cost, cost_of
from server import Client, megabytes, serving

GROUPS = ["web"]
# Its mesh grows with the size, as the index does.
LARGE = "a.ply"


def requests(client: Client, folder: Path) -> dict[str, Callable[[], object]]:
    first, second = (card["name"] for card in client.json("shapes", text="class0")["shapes"][:2])
    points = np.reshape(client.json("mesh", name=first)["positions"], (-1, 3))
    sphere = dict(zip("xyz", points[0], strict=True)) | {"radius": np.ptp(points, 0).max() / 2}

    def upload() -> bytes:
        answer = client.send("POST", "uploads", (folder / "b.ply").read_bytes(), name="b.ply")
        return client.get("search", upload=json.loads(answer)["upload"])

    return {
        "shapes": lambda: client.get("shapes"),
        "shapes?text": lambda: client.get("shapes", text="class1"),
        "search": lambda: client.get("search", name=first, details="true"),
        "search?good": lambda: client.get("search", name=first, good=second),
        "POST uploads, then search": upload,
        "PUT shape": lambda: client.send(
            "PUT", "shape", b'{"label": null, "tags": ["x"]}', name=first
        ),
        "thumbnail": lambda: client.get("thumbnail", name=LARGE),
        "measurements": lambda: client.get("measurements", name=LARGE),
        "mesh": lambda: client.get("mesh", name=LARGE),
        "colours?by=hks": lambda: client.get("colours", name=LARGE, by="hks"),
        "colours?by=distinction": lambda: client.get("colours", name=LARGE, by="distinction"),
        "part": lambda: client.get("part", name=first, **sphere),
        "match": lambda: client.get("match", source=LARGE, target="painted.ply"),
        "duplicates": lambda: client.get("duplicates"),
        "evaluation": lambda: client.get("evaluation"),
    }


def measure(group: str, folder: Path, threads: int) -> Iterator[tuple[str, Cost]]:
    with tempfile.TemporaryDirectory() as scratch:
        index = Path(scratch) / f"{group}.index"
        for method in ("parts", "auto"):
            options = ("-o", index, "--method", method, "--labels", "classes.csv")
            cost_of("index", "models", LARGE, "painted.ply", *options, folder=folder)
        with serving(index, "--threads", threads) as (host, process):
            for name, request in requests(Client(host), folder).items():
                clock, _ = best_time(1, request)
                yield f"/api/{name}", Cost(clock, megabytes=megabytes(process))
