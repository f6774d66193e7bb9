"""DINOv2 on the twelve views of one model. The first run downloads the network."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from transformers import AutoModel

from bench import Bench, Row, best_time, build_driver, run_driver

NETWORK = "facebook/dinov2-small"
SIDE = 224
MEANS, DEVIATIONS = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def build() -> None:
    build_driver("network")


def peer(model: Any, pixels: Any) -> tuple[float, NDArray[np.float64]]:
    """The time and the class tokens, in whichever size of batch is faster."""

    def run(batch: int) -> Any:
        return torch.cat([model(part).last_hidden_state[:, 0] for part in pixels.split(batch)])

    with torch.inference_mode():
        runs = [best_time(2, lambda: run(3)), best_time(2, lambda: run(12))]
    return min(seconds for seconds, _ in runs), runs[0][1].double().numpy()


def least_cosine(found: Any, expected: NDArray[np.float64]) -> float:
    lengths = np.linalg.norm(found, axis=1) * np.linalg.norm(expected, axis=1)
    return float(((expected * found).sum(axis=1) / lengths).min())


def measure(bench: Bench) -> Iterator[Row]:
    files = [hf_hub_download(NETWORK, file) for file in ("config.json", "model.safetensors")]
    folder, mesh = Path(files[0]).parent, bench.data / "psb/db/8/m810/m810.off"
    model = AutoModel.from_pretrained(folder)
    for threads, note in ((1, ""), (2, ", two threads")):
        torch.set_num_threads(threads)
        ours = run_driver("network", folder, mesh, threads=threads)
        views = (np.reshape(ours["views"], (-1, SIDE, SIDE, 3)) / 255 - MEANS) / DEVIATIONS
        pixels = torch.tensor(views).permute(0, 3, 1, 2).float()
        seconds, expected = peer(model, pixels)
        gap = np.abs(expected - ours["floats"]["class_tokens"]).max()
        job, check = f"12 views of {SIDE}² pixels", f"class tokens differ by at most {gap:.0e}"
        yield Row(f"{job}, float32{note}", "PyTorch", seconds, ours["floats"]["seconds"], check)
        if threads > 1:
            break
        seconds, found = peer(AutoModel.from_pretrained(folder).bfloat16(), pixels.bfloat16())
        for name, how in (("bytes", "int8"), ("merged", "int8, background merged")):
            own = least_cosine(ours[name]["class_tokens"], expected)
            check = f"least cosine to float32: {own:.4f}, peer {least_cosine(found, expected):.4f}"
            yield Row(f"{job}, {how}", "PyTorch, bfloat16", seconds, ours[name]["seconds"], check)
