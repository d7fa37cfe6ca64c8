"""Jobs under a real Slurm."""

import os
import pty
import signal

import pytest
from cluster import MODEL, ROOT, read, wait_until

SRUN = "srun --mpi=pmix -N2 -n4"
TRAIN = "halognn train data.h5 --epochs 1 --force -o"


@pytest.mark.parametrize("mpi", ["none", "pmi2", "pmix"])
def test_every_command_works_in_one_task(slurm, mpi):
    commands = f"halognn --version && halognn info data.h5 && {TRAIN} one && {TRAIN} one"
    slurm.run(f"srun --mpi={mpi} -n1 bash -c '{commands} && halognn predict one data.h5 -o -'")


@pytest.mark.parametrize("mpi", ["none", "pmix"])
def test_a_shell_of_several_tasks_runs_one_rank(slurm, mpi):
    ours, theirs = pty.openpty()
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    shell = slurm.start(f"srun --mpi={mpi} -N2 -n4 --pty bash --norc", **terminal)
    slurm.run("rm -f statuses")
    nested = "srun --overlap -n4 halognn train parts --epochs 1 --force -o nested"
    batch = f"sbatch --parsable -N1 -n1 -w n4 --wait -o /dev/null --wrap '{TRAIN} queued'"
    lines = [f"{TRAIN} typed", f"{TRAIN} typed", nested.replace("-n4", "-n4 --mpi=pmix"), batch]
    lines.append(nested.replace("-n4", "-n4 --mpi=none"))
    script = "".join(f"{line} </dev/null &>>shell.log; echo $? >>statuses; " for line in lines)
    os.write(ours, f"{script} exit\n".encode())
    shell.wait(90)
    statuses = read(slurm.folder / "statuses").split()
    assert statuses == ["0", "0", "0", "0", "2"], read(slurm.folder / "shell.log")


@pytest.mark.parametrize("mpi", ["none", "pmi2", "pmix"])
@pytest.mark.parametrize("platform", [None, "mpich", "openmpi5"])
def test_tasks_are_one_job_or_are_refused_with_the_flag(slurm, built_for, platform, mpi):
    program = built_for(platform)[0] if platform else "halognn"
    usable = "pmi2" if platform == "mpich" else "pmix"
    slurm.run("rm -rf tasks")
    status, text = slurm.launch(
        f"UCX_TLS=tcp,self srun --mpi={mpi} -N2 -n4 {program} train data.h5 -o tasks --epochs 2"
    )
    if status == 0 or mpi == usable:
        assert (status, text.count("4 ranks x")) == (0, 1), text
    else:
        assert (status, text.count(f"add --mpi={usable} to srun")) == (2, 1), text
        assert not (slurm.folder / "tasks").exists()


def submit(slurm, run, epochs=1000000):
    script = ROOT / "scripts/slurm/cpu.sbatch"
    command = f"sbatch --parsable -o {run}.log {script} parts -o {run} {MODEL} --epochs {epochs}"
    return slurm.run(command).strip()


@pytest.mark.parametrize(
    ("run", "interruption"),
    [
        ("warned", "scancel --batch --signal=USR1 {}"),
        ("preempted", "sbatch -p urgent -N3 --exclusive -o /dev/null --wrap true"),
    ],
)
def test_an_interrupted_job_saves_and_is_requeued(slurm, run, interruption):
    job = submit(slurm, run)
    slurm.await_epochs(run)
    slurm.run(interruption.format(job))
    log = slurm.folder / f"{run}.log"
    wait_until(lambda: "resuming after epoch" in read(log))
    assert "so the run starts at epoch 1" in read(log)
    assert "stopped after epoch" in read(log)
    slurm.run(f"scancel {job}")
    wait_until(lambda: not slurm.run("squeue -h"))
    slurm.assert_resumes_exactly(run, SRUN)


def test_the_gpu_script_starts_its_ranks(slurm):
    fake = ROOT / "build/tests/fake_cuda"
    if not fake.exists():
        pytest.skip("built without the CUDA toolkit")
    # These nodes have two cores and no GPU, so the flags replace those lines of the script.
    fit = "--ntasks-per-node=2 --cpus-per-task=1 --gpus-per-node=0"
    script = f"{ROOT}/scripts/slurm/gpu.sbatch parts -o gpus --hidden 4 --epochs 1"
    status, text = slurm.launch(f"LD_LIBRARY_PATH={fake} sbatch --wait {fit} -o gpus.log {script}")
    assert status == 0, text + read(slurm.folder / "gpus.log")
    assert "2 ranks x 1 thread on cuda:1" in read(slurm.folder / "gpus.log")


def test_a_frozen_task_ends_its_step(slurm):
    flags = f"{MODEL} --epochs 1000000 --stall-timeout 10"
    with (slurm.folder / "frozen.log").open("w") as log:
        command = f"srun --mpi=pmix -N3 -n3 halognn train thirds -o frozen {flags}"
        job = slurm.start(command, stdout=log, stderr=log)
    slurm.await_epochs("frozen")
    os.kill(*slurm.processes("n4", "halognn"), signal.SIGSTOP)
    assert job.wait(40) != 0
    assert "from rank 2 on n4" in read(log.name)


def test_the_artifacts_launcher(slurm):
    allocation = "salloc --exclusive --ntasks 4 --ntasks-per-socket 1"
    sweep = "--size tiny --launcher slurm --max-ranks 4 --slow-link-megabits 0 -o results"
    slurm.run(f"{allocation} {ROOT}/scripts/artifact/run scaling {sweep}")
    assert ",4,measured," in read(slurm.folder / "results/scaling.csv")
