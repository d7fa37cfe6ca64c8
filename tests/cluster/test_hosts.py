"""Jobs across hosts under mpirun."""

import contextlib
import json
import os
import signal

import pytest
from cluster import HOSTS, MODEL, read, wait_until


def test_shards_on_each_hosts_own_disk(hosts):
    for part, host in enumerate(HOSTS):
        hosts.run(f"mkdir /mnt/parts && cp parts/part-{part}.h5 /mnt/parts", host)
    train = f"{hosts.mpirun(HOSTS)} halognn train /mnt/parts {MODEL} --epochs 20"
    hosts.run(f"{train} -o local")
    ranks = json.loads(read(hosts.folder / "local/summary.json"))["per_rank"]
    assert [rank["host"] for rank in ranks] == HOSTS

    assert hosts.launch(f"{train} -o limited --time-limit 0")[0] == 75
    hosts.assert_resumes_exactly("limited", hosts.mpirun(HOSTS), "/mnt/parts")

    hosts.run("rm /mnt/parts/part-2.h5", "n3")
    status, text = hosts.launch(f"{train} -o missing")
    assert (status, text.count("halognn: error")) == (2, 1)
    assert "error: rank 2 on n3: /mnt/parts/part-2.h5" in text


def test_hosts_partition_together_unless_one_cannot_reach_the_files(hosts):
    partition = f"{hosts.mpirun(HOSTS)} halognn partition --parts 3"
    status, text = hosts.launch(f"{partition} data.h5 -o together")
    assert (status, "on 4 ranks" in text) == (0, True)
    hosts.run("diff -r thirds together")
    hosts.run("cp data.h5 /mnt")
    for paths, folder in [("/mnt/data.h5 -o", "alone"), ("data.h5 -o", "/mnt/alone")]:
        status, text = hosts.launch(f"{partition} {paths} {folder}")
        assert (status, "rank 0 partitions alone" in text) == (0, True)
        hosts.run(f"diff -r thirds {folder}")


def assert_fault_ends_job(hosts, launcher, fault, host, culprit):
    hosts.run("rm -rf stalled")
    flags = "--epochs 1000000 --checkpoint-every 2 --stall-timeout 10"
    with (hosts.folder / "stalled.log").open("w") as log:
        command = f"exec {launcher} train thirds -o stalled {MODEL} {flags}"
        job = hosts.start(command, stdout=log, stderr=log)
    hosts.await_epochs("stalled")
    with hosts.link_cut(host) if fault == "cut" else contextlib.nullcontext():
        if fault == "frozen":
            os.kill(*hosts.processes(host, "halognn"), signal.SIGSTOP)
        assert job.wait(40) != 0
        errors = [line for line in read(log.name).splitlines() if "halognn: error" in line]
        wait_until(lambda: not hosts.ranks_left(), 20)
    assert len(errors) == 1, read(log.name)
    assert f"from {culprit}" in errors[0]
    assert "waited for" in errors[0]


@pytest.mark.parametrize(
    ("fault", "host", "culprit"),
    [
        ("frozen", "n3", "rank 2 on n3"),
        ("frozen", "n1", "rank 0 on n1"),
        ("cut", "n3", "rank 2 on n3"),
        ("cut", "n1", "rank 1 on n2, rank 2 on n3"),
    ],
)
def test_a_stall_ends_the_job_and_names_its_cause(hosts, fault, host, culprit):
    mpirun = hosts.mpirun(HOSTS[:3])
    assert_fault_ends_job(hosts, f"{mpirun} halognn", fault, host, culprit)
    hosts.assert_resumes_exactly("stalled", mpirun, "thirds")


@pytest.mark.parametrize("fault", ["frozen", "cut"])
@pytest.mark.parametrize(
    ("platform", "flags"),
    [
        ("mpich", "-hosts n1,n2,n3 -launcher rsh -launcher-exec {}"),
        (
            "openmpi5",
            "--host n1,n2,n3 --prtemca plm_ssh_agent {} --prtemca plm_ssh_no_tree_spawn 1",
        ),
    ],
)
def test_a_stall_under_other_launchers(hosts, built_for, platform, flags, fault):
    program, mpiexec = built_for(platform)
    # The hosts share a kernel, which UCX would take for shared memory.
    launcher = f"{mpiexec} {flags.format(hosts.enter)} env OMP_NUM_THREADS=1 UCX_TLS=tcp,self"
    assert_fault_ends_job(hosts, f"{launcher} {program}", fault, "n3", "rank 2 on n3")


@pytest.mark.parametrize("platform", ["mpich", "openmpi5"])
def test_a_launcher_makes_one_job_or_is_refused(hosts, built_for, platform):
    program, mpiexec = built_for(platform)
    launcher = f"{mpiexec} -n 4" + (" --map-by :oversubscribe" if platform == "openmpi5" else "")
    train = "train data.h5 --epochs 2 --force -o"
    assert hosts.run(f"{launcher} {program} {train} own").count("4 ranks x") == 1
    for mixed in [f"{launcher} halognn", f"mpirun --oversubscribe -n 4 {program}"]:
        status, text = hosts.launch(f"{mixed} {train} mixed")
        if status == 0:
            assert text.count("4 ranks x") == 1
        else:
            assert text.count("with which halognn was built") == 1, text
        hosts.run("rm -r mixed" if status == 0 else "test ! -e mixed")


def test_open_mpi_5s_default_pin_is_undone(hosts, built_for):
    program, mpiexec = built_for("openmpi5")
    train = f"{program} train data.h5 --epochs 1 --force -o pinned"
    unpinned = hosts.run(train).splitlines()[0]
    assert hosts.run(f"{mpiexec} -n 1 {train}").splitlines()[0] == unpinned
    assert "1 rank x 1 thread " in hosts.run(f"{mpiexec} -n 1 --bind-to core {train}")
