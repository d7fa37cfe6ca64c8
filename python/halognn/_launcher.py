"""The command that starts several ranks: Slurm's within an allocation, and otherwise MPI's own."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from halognn._executable import reader_environment
from halognn.errors import InputError

# This process may itself be a launcher's task, whose job its children are not part of.
INHERITED_RANK = re.compile(
    r"OMPI_COMM_WORLD_|PMIX_(?!MCA_|INSTALL_)|PMI_|MPI_LOCALNRANKS"
    r"|SLURM_(STEP_NUM_TASKS|CPU_BIND|DISTRIBUTION)"
)
# Open MPI would refuse root, as in a container, and more ranks than there are cores.
OPEN_MPI_DEFAULTS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def child_environment() -> dict[str, str]:
    own = {name: value for name, value in os.environ.items() if not INHERITED_RANK.match(name)}
    return OPEN_MPI_DEFAULTS | own | reader_environment()


def allocated_nodes() -> int:
    """Of the Slurm allocation that this process is in, or else 0."""
    return int(os.environ.get("SLURM_JOB_NUM_NODES", 1)) if "SLURM_JOB_ID" in os.environ else 0


def _srun(ranks: int, mpi_library: Path) -> list[str] | None:
    if allocated_nodes() == 0 or not shutil.which("srun"):
        return None
    is_open_mpi = mpi_library.name.startswith("libmpi.so.4")
    kind = os.environ.get("SLURM_MPI_TYPE") or ("pmix" if is_open_mpi else "pmi2")
    offered = subprocess.run(["srun", "--mpi=list"], capture_output=True, text=True, check=False)
    if kind not in offered.stdout + offered.stderr:
        return None
    nodes = min(ranks, allocated_nodes())
    per_node = -(-ranks // nodes)
    # Such as "72(x2),36".
    counts = os.environ.get("SLURM_JOB_CPUS_PER_NODE", "1").split(",")
    cpus = min(int(count.partition("(")[0]) for count in counts)
    share = f"--cpus-per-task={cpus // per_node}" if cpus >= per_node else "--overcommit"
    layout = [f"--ntasks={ranks}", f"--nodes={nodes}", f"--ntasks-per-node={per_node}", share]
    # This process may run in a step that holds the same cores.
    return ["srun", f"--mpi={kind}", "--overlap", "--export=ALL", *layout]


def _mpiexec(ranks: int, mpi_library: Path) -> list[str]:
    # The first on the PATH may be another MPI's, such as one that conda brought.
    folders = [str(folder / "bin") for folder in mpi_library.resolve().parents[1:4]]
    found = shutil.which("mpiexec", path=os.pathsep.join([*folders, *os.get_exec_path()]))
    if not found:
        raise InputError(
            f"ranks={ranks} needs mpiexec; install Debian's openmpi-bin, or the launcher that "
            f"belongs to {mpi_library}"
        )
    return [found, "-n", str(ranks)]


def launcher(ranks: int, mpi_library: Path) -> list[str]:
    if chosen := os.environ.get("HALOGNN_LAUNCHER"):
        return [*shlex.split(chosen), "-n", str(ranks)]
    return _srun(ranks, mpi_library) or _mpiexec(ranks, mpi_library)
