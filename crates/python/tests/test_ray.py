import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from numpy.testing import assert_equal

import shapeprint as sp


def test_two_nodes_with_one_killed_give_a_single_machines_index(write_folder, tmp_path):
    folder = write_folder(8)
    (folder / "bad.obj").write_text("f 1 2 3\n")
    single, spread = sp.Index(tmp_path / "single.index"), sp.Index(tmp_path / "spread.index")
    with pytest.warns(UserWarning, match="bad.obj"):
        single.update(folder)
        single.update(folder, method="shapedna")

    # A short path, since Ray puts sockets there.
    with tempfile.TemporaryDirectory() as home:
        # Without this file a head node asks the clouds' metadata addresses where it runs, even with
        # usage statistics and the dashboard off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        settings = {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            # It would still report that they are off. Nothing can be sent to no address.
            "RAY_USAGE_STATS_REPORT_URL": "",
            "RAY_DATA_USAGE_DISABLED": "1",
            # On any system, this keeps Ray to loopback.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        ended = subprocess.run(
            [sys.executable, Path(__file__).with_name("cluster.py"), folder, spread],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=600,
        )
    assert ended.returncode == 0, ended.stderr
    assert "describing on the cluster 25 25" in ended.stdout
    assert "added 24 skipped 1 alive [False, True]" in ended.stdout, ended.stdout
    assert f"{spread.path}: 24 shapes" in ended.stderr

    assert spread.entries() == single.entries()
    for method in ["auto", "shapedna"]:
        assert_equal(spread.signatures(method), single.signatures(method))
        assert_equal(
            *(index.distances(method=method, rerank="diffusion") for index in (spread, single))
        )
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "models",
        "single.index",
        "spread.index",
    ]
