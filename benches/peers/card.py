"""Times DINOv2 on an NVIDIA card beside PyTorch, from bytes in memory to class tokens in memory."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel

from bench import Row, best_time, build_driver, run_driver
from jobs.network import DEVIATIONS, MEANS, SIDE, least_cosine

MODELS = 128


def class_tokens(model: Any, views: Any, batch: int) -> Any:
    means, deviations = (255 * torch.tensor(it, device="cuda") for it in (MEANS, DEVIATIONS))
    tokens = []
    with torch.inference_mode():
        for part in views.split(batch):
            pixels = (part.to("cuda", non_blocking=True) - means) / deviations
            tokens.append(model(pixels.permute(0, 3, 1, 2).to(model.dtype)).last_hidden_state[:, 0])
        return torch.cat(tokens).cpu().double().numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", type=Path, help="a folder with the network's two files")
    parser.add_argument("mesh", type=Path)
    parser.add_argument("--no-build", action="store_true")
    arguments = parser.parse_args()
    if not arguments.no_build:
        build_driver("card")
    floats, halves = (
        AutoModel.from_pretrained(arguments.network, dtype=dtype).cuda()
        for dtype in (torch.float32, torch.float16)
    )
    for threads in (1, 8):
        torch.set_num_threads(threads)
        ours = run_driver("card", arguments.network, arguments.mesh, MODELS, threads=threads)
        views = torch.tensor(np.reshape(ours["views"], (-1, SIDE, SIDE, 3)), dtype=torch.uint8)
        expected, many = class_tokens(floats, views, 12), views.repeat(MODELS, 1, 1, 1).pin_memory()
        runs = {n: best_time(3, partial(class_tokens, halves, many, n)) for n in (12, 128, 512)}
        batch = min(runs, key=lambda size: runs[size][0])
        seconds, found = runs[batch]
        for name, how in (("halves", "float16"), ("merged", "background merged")):
            own = least_cosine(ours[name]["class_tokens"], expected)
            check = (
                f"least cosine to float32: {own:.5f}, peer {least_cosine(found[:12], expected):.5f}"
            )
            job = f"{len(many):,} views, {how}, {threads} on the host"
            print(
                Row(
                    job, f"PyTorch, batches of {batch}", seconds, ours[name]["seconds"], check
                ).markdown()
            )
        print(f"PyTorch in batches of 12: {runs[12][0]:.3f} s")
        print(f"Ours with drawing: {ours['with_drawing']:.3f} s")
    print(f"{ours['card']}, PyTorch {torch.__version__}; our start takes {ours['loading']:.1f} s")


if __name__ == "__main__":
    main()
