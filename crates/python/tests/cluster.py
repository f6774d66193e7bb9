"""Indexes a folder on two local Ray nodes, and kills one on the way: cluster.py FOLDER INDEX."""

import subprocess
import sys
import threading
import time
from pathlib import Path

import ray
from ray.cluster_utils import Cluster

import shapeprint.ray

folder, index = sys.argv[1:]
NODE = {
    "node_ip_address": "127.0.0.1",
    "num_cpus": 1,
    "include_dashboard": False,
    "no_monitor": True,
}
# Appears once the second node holds a finished batch, which is to die with it.
BUSY = Path.home() / "busy"


def wait_for(condition):
    while not condition():
        time.sleep(0.05)


def describe_and_hold(*arguments):
    described = shapeprint.ray._describe_batch(*arguments)
    if ray.get_runtime_context().get_node_id() == doomed_id:
        BUSY.touch()
        time.sleep(600)
    wait_for(BUSY.exists)
    return described


def kill_when_busy():
    wait_for(BUSY.exists)
    cluster.remove_node(doomed, allow_graceful=False)


def show(stage, done, total):
    # In one write, since Ray prints its nodes' logs from another thread.
    print(f"{stage} {done} {total}", flush=True)


# By default a dead node is missed only after half a minute.
QUICK = {"health_check_period_ms": 500, "health_check_initial_delay_ms": 0}
cluster = Cluster(initialize_head=True, head_node_args=NODE | {"_system_config": QUICK})
try:
    doomed = cluster.add_node(**NODE)
    doomed_id = doomed.node_id
    ray.init(address=cluster.address)
    threading.Thread(target=kill_when_busy, daemon=True).start()
    # Only in this process: on the workers the name keeps its meaning.
    shapeprint.ray._describe_batch = describe_and_hold
    report = shapeprint.ray.update(index, folder, progress=show)
    # The work can end before the head has missed the node.
    wait_for(lambda: not all(node["Alive"] for node in ray.nodes()))
    alive = sorted(node["Alive"] for node in ray.nodes())
    print(f"added {report.added} skipped {len(report.skipped)} alive {alive}", flush=True)
    ray.shutdown()

    command = [sys.executable, "-m", "shapeprint.ray", "--address", cluster.address]
    subprocess.run([*command, folder, "-o", index, "--method", "shapedna"], check=True)
finally:
    cluster.shutdown()
