"""Hosts with their own network, name and disk, and a Slurm on them.

The hosts are namespaces. Their addresses exist only on a bridge that has no route out.
"""

import contextlib
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

HALOGNN = Path(os.environ["HALOGNN"])
ROOT = Path(__file__).resolve().parents[2]
HOSTS = ["n1", "n2", "n3", "n4"]
MODEL = "--model sage --layers 3 --hidden 32"

# It takes the place of ssh. Each host has its own disk at /mnt.
ENTER = """#!/bin/bash
while [[ $1 == -* ]]; do shift; done
host=$1; shift
exec nsenter --target "$(<{folder}/$host.pid)" --net --uts --mount --ipc \\
  env TMPDIR=/mnt/tmp bash -c "cd {folder} && $*"
"""

SLURM = """ClusterName=test
SlurmctldHost=n1
SlurmUser=root
AuthType=auth/munge
# A requeued job waits for its credential to expire.
AuthInfo=cred_expire=10
StateSaveLocation={folder}/state
SlurmdSpoolDir=/mnt/spool
TmpFS=/mnt/tmp
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd-%n.log
# The plugins for control groups would move jobs out of this machine's own.
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
KillWait=5
SchedulerParameters=sched_interval=1,batch_sched_delay=0,bf_interval=2
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
SlurmdParameters=config_overrides
NodeName=n[2-4] Sockets=2 CoresPerSocket=1 ThreadsPerCore=1 RealMemory=1000
PartitionName=all Nodes=ALL Default=YES MaxTime=INFINITE PriorityTier=1
PartitionName=urgent Nodes=ALL MaxTime=INFINITE PriorityTier=2
"""


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)


def read(path):
    try:
        return Path(path).read_text()
    except OSError:
        return ""


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.enter = folder / "enter"
        self.keepers = {}
        self.environment = os.environ | {
            "PATH": f"{HALOGNN.parent}:{os.environ['PATH']}",
            "SLURM_CONF": str(folder / "slurm.conf"),
        }

    def start(self, command, host="n1", **options):
        options = {"stdin": subprocess.DEVNULL, "env": self.environment, "text": True} | options
        return subprocess.Popen([self.enter, host, command], **options)

    def launch(self, command, host="n1"):
        """Returns the exit status, and all that was printed."""
        log = self.folder / "last.log"
        with log.open("w") as file:
            status = self.start(command, host, stdout=file, stderr=file).wait(180)
        return status, log.read_text()

    def run(self, command, host="n1"):
        status, text = self.launch(command, host)
        assert status == 0, text
        return text

    def mpirun(self, hosts):
        return (
            f"mpirun --host {','.join(hosts)} --bind-to none -x OMP_NUM_THREADS=1 "
            f"--mca plm_rsh_agent {self.enter} --mca plm_rsh_no_tree_spawn 1"
        )

    def processes(self, host, name=None):
        network = os.readlink(f"/proc/{self.keepers[host].pid}/ns/net")
        assert network != os.readlink("/proc/self/ns/net")
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                is_named = name is None or read(process / "comm").strip() == name
                if is_named and os.readlink(process / "ns/net") == network:
                    found.append(int(process.name))
        return found

    def ranks_left(self):
        return [rank for host in HOSTS for rank in self.processes(host, "halognn")]

    @contextlib.contextmanager
    def link_cut(self, host):
        """The host keeps its carrier, and so notices nothing."""
        self.run(f"ip link set {host} nomaster", "switch")
        try:
            yield
        finally:
            self.run(f"ip link set {host} master bridge0", "switch")

    def add_host(self, host):
        disk = self.folder / host
        (disk / "tmp").mkdir(parents=True)
        steps = [
            ["hostname", host],
            ["ip", "link", "set", "lo", "up"],
            ["mount", "--bind", str(disk), "/mnt"],
            ["mount", "--bind", str(self.folder / "hosts"), "/etc/hosts"],
            ["mount", "-t", "tmpfs", "none", "/dev/shm"],
            ["mount", "-t", "tmpfs", "none", "/run"],
        ]
        script = " && ".join([*map(shlex.join, steps), "echo up", "exec cat"])
        command = ["unshare", "--net", "--uts", "--mount", "--ipc", "sh", "-c", script]
        keeper = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert keeper.stdout.readline() == b"up\n", "this needs root, and namespaces"
        self.keepers[host] = keeper
        (self.folder / f"{host}.pid").write_text(str(keeper.pid))

    def start_hosts(self):
        self.enter.write_text(ENTER.format(folder=self.folder))
        self.enter.chmod(0o755)
        addresses = {host: f"10.77.0.{at + 1}" for at, host in enumerate(HOSTS)}
        names = "".join(f"{address} {host}\n" for host, address in addresses.items())
        (self.folder / "hosts").write_text("127.0.0.1 localhost\n" + names)
        self.add_host("switch")
        self.run("ip link add bridge0 type bridge && ip link set bridge0 up", "switch")
        for host, address in addresses.items():
            self.add_host(host)
            cable = f"ip link add {host} type veth peer name eth0 netns {self.keepers[host].pid}"
            self.run(f"{cable} && ip link set {host} master bridge0 up", "switch")
            self.run(f"ip address add {address}/24 dev eth0 && ip link set eth0 up", host)

    def start_slurm(self):
        (self.folder / "state").mkdir()
        (self.folder / "slurm.conf").write_text(SLURM.format(folder=self.folder))
        key = self.folder / "munge.key"
        key.write_bytes(os.urandom(128))
        key.chmod(0o600)
        munge = f"munged --force --key-file {key} --log-file /mnt/munge.log --seed-file /mnt/seed"
        for host in HOSTS:
            daemon = "slurmctld" if host == "n1" else "slurmd"
            self.run(f"mkdir /run/munge /mnt/spool && {munge} && {daemon} -c", host)
        wait_until(lambda: self.launch("sinfo -h -p all -t idle -o %D")[1].strip() == "3")

    def stop(self):
        for host, keeper in self.keepers.items():
            while others := set(self.processes(host)) - {keeper.pid}:
                for process in others:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(process, signal.SIGKILL)
            keeper.communicate()

    def await_epochs(self, run, epochs=5):
        wait_until(lambda: read(self.folder / run / "metrics.jsonl").count("\n") >= epochs)

    def assert_resumes_exactly(self, run, launcher, parts="parts"):
        """Goes on for two epochs, and compares the model with that of an unbroken run."""
        epochs = read(self.folder / run / "metrics.jsonl").count("\n") + 2
        train = f"{launcher} halognn train {parts} {MODEL} --epochs {epochs}"
        assert "resuming after epoch" in self.run(f"{train} -o {run} --resume")
        self.run(f"{train} -o unbroken --force")
        self.run(f"cmp {run}/model.safetensors unbroken/model.safetensors")
