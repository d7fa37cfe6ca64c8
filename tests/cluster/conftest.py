import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from cluster import Cluster, wait_until


@pytest.fixture(scope="session")
def hosts():
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the hosts are taken down.
    # The daemons' sockets need a short path.
    cluster = Cluster(Path(tempfile.mkdtemp(prefix="halognn-")))
    try:
        cluster.start_hosts()
        cluster.run("halognn generate --like arxiv --scale 0.03 -o data.h5")
        cluster.run("halognn partition data.h5 --parts 4 -o parts")
        cluster.run("halognn partition data.h5 --parts 3 -o thirds")
        yield cluster
    finally:
        cluster.stop()
        shutil.rmtree(cluster.folder)


@pytest.fixture(scope="session")
def with_slurm(hosts):
    hosts.start_slurm()
    return hosts


@pytest.fixture
def slurm(with_slurm):
    yield with_slurm
    with_slurm.run("scancel --user root")
    wait_until(lambda: not with_slurm.run("squeue -h"))


@pytest.fixture
def built_for():
    """The program and the launcher that scripts/test-platform.sh has made."""

    def paths(platform):
        build = Path(__file__).resolve().parents[2] / f"build-{platform}"
        if not (build / "halognn").exists():
            pytest.skip(f"run 'scripts/test-platform.sh {platform}' first")
        return build / "halognn", build / "root/bin/mpiexec"

    return paths
