import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import platformdirs
import pytest
import safetensors.torch

from sakiyomi.mahjong.training import run as training
from sakiyomi.mahjong.training.recipe import load_recipe

TINY = ["network.width=16", "network.hidden=16", "network.layers=1", "network.heads=2", "training.batch_size=65"]
TINY += ["data.held_out=0", "training.threads=1", "training.precision=float32", "training.device=cpu"]
TRAIN = f"""
import sys
from pathlib import Path
from sakiyomi.mahjong.training import recipe, run
run.export_network = lambda *arguments: None
run.train([Path(sys.argv[1])], recipe.load_recipe("cpu", {TINY}, steps=5), Path(sys.argv[2]))
"""
# It plays as `shanten`, and the first worker to make 200 moves with the file `fuse` present is killed.
MORTAL = """
import os, signal
from sakiyomi.mahjong.agents.simple import ShantenAgent

class Mortal(ShantenAgent):
    moves = 0

    def act_on(self, tables, hands):
        self.moves += 1
        if self.moves == 200 and os.path.exists("fuse"):
            os.remove("fuse")
            os.kill(os.getpid(), signal.SIGKILL)
        return super().act_on(tables, hands)
"""
CLUSTER = """
import sys
from ray.cluster_utils import Cluster
cluster = Cluster()
for _ in range(2):
    cluster.add_node(num_cpus=1, num_gpus=0, resources={"TPU": 0}, include_dashboard=False, node_ip_address="127.0.0.1")
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


def test_two_processes_train_as_one_does(logs, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "train.py").write_text(TRAIN)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", f"--master-port={port}"]
    command = [*torchrun, "--master-addr=127.0.0.1", tmp_path / "train.py", logs, tmp_path / "two"]
    monkeypatch.setattr(training, "export_network", lambda *arguments: None)
    training.train([logs], load_recipe("cpu", TINY, steps=5), tmp_path / "one")
    done = subprocess.run(command, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}, capture_output=True, text=True)
    assert done.stderr.count("with 2 processes") == 1, done.stderr
    one, two = (safetensors.torch.load_file(tmp_path / name / "checkpoint.safetensors") for name in ("one", "two"))
    assert one.keys() == two.keys()
    # A bias that shifts all logits alike has only rounding for a gradient, and Adam scales that up.
    for name in (name for name in one if not name.endswith("bias")):
        assert two[name].numpy() == pytest.approx(one[name].numpy(), abs=1e-5 if "optimizer" in name else 1e-4), name


@pytest.fixture(scope="module")
def on_cluster(tmp_path_factory):
    """Runs a command with `--ray`, on two nodes that keep to loopback."""
    home = tmp_path_factory.mktemp("home")
    # Without this file Ray asks cloud metadata addresses where it runs, even with its usage reports off.
    (home / "ray_bootstrap_config.yaml").write_text("max_workers: 1")
    cache = os.environ.get("SAKIYOMI_CACHE") or platformdirs.user_cache_dir("sakiyomi")
    environment = os.environ | {"HOME": str(home), "SAKIYOMI_CACHE": cache}
    # With reports off, Ray still reports that fact, unless it has no address for it.
    environment |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_USAGE_STATS_REPORT_URL": ""}
    environment |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": environment}
    with subprocess.Popen([sys.executable, "-c", CLUSTER], **pipes) as cluster:
        address = cluster.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")

        def command(*arguments):
            words = [sys.executable, "-m", "sakiyomi", *map(str, arguments), "--ray", address, "--json"]
            return json.loads(subprocess.run(words, check=True, timeout=300, **pipes).stdout)

        yield command


@pytest.mark.ray
def test_a_match_on_a_cluster_is_the_same_when_a_worker_is_killed(run, on_cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mortal.py").write_text(MORTAL)
    match = ["arena", "mortal.py:Mortal", "tsumogiri", "--games", 1024, "--seed", 7]
    alone = json.loads(run(*match, "--workers", 1, "--json").stdout)
    Path("fuse").touch()
    assert on_cluster(*match) == alone
    assert not Path("fuse").exists()


@pytest.mark.ray
def test_pack_and_selfplay_run_on_a_cluster(on_cluster, logs, tmp_path):
    assert on_cluster("pack", logs, "-o", tmp_path / "store")["added"] == 12
    changes = ["training.batch_size=256", "selfplay.length=hand", "selfplay.tables=4", "selfplay.match_games=8"]
    settings = [part for change in changes for part in ("--set", change)]
    assert on_cluster("selfplay", "--init", "selfplay", "-o", tmp_path / "run", "--steps", 2, *settings)["games"] >= 8
