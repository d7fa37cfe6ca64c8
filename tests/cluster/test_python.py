"""The Python package within a real Slurm's allocations."""

import json
import subprocess

import pytest
from cluster import HALOGNN, ROOT, read

SCRIPT = """
import halognn, json, os, signal
graph = halognn.Graph.generate(like="arxiv", scale=0.02)
def interrupt(record):
    if record["epoch"] == 3:
        os.kill(os.getpid(), signal.SIGINT)
try:
    halognn.train(graph, ranks=4, epochs=10**6, callback=interrupt)
except halognn.Interrupted as stop:
    seen = []
    epochs = (stop.path / "metrics.jsonl").read_text().count("\\n") + 2
    run = halognn.train(
        graph, ranks=4, output=stop.path, resume=True, epochs=epochs, callback=seen.append
    )
assert len(seen) == 2
assert len(run.predict(graph, ranks=3)) == len(run.predict(graph))
json.dump([rank["host"] for rank in run.summary["per_rank"]], open("hosts.json", "w"))
"""


@pytest.mark.parametrize(
    "start",
    [
        "sbatch --wait -o job.log -N2 --exclusive --wrap '{}'",
        "salloc -N2 --ntasks-per-node=2 {} &>job.log",
        "salloc -N2 --exclusive srun -N1 -n1 {} &>job.log",
    ],
)
def test_ranks_use_the_allocation_and_stop_with_a_checkpoint(slurm, start):
    folder = subprocess.check_output([ROOT / "scripts/python-env.sh"], text=True).strip()
    (slurm.folder / "job.py").write_text(SCRIPT)
    job = f"env PYTHONPATH={ROOT}/python HALOGNN_EXECUTABLE={HALOGNN} {folder}/bin/python -B job.py"
    assert slurm.launch(start.format(job))[0] == 0, read(slurm.folder / "job.log")
    hosts = json.loads(read(slurm.folder / "hosts.json"))
    assert [hosts.count(host) for host in set(hosts)] == [2, 2]
    assert not slurm.ranks_left()
