#!/usr/bin/env bash
# Trains with a rank on each socket, and requeues itself until the run is over.
# Usage: sbatch [--nodes N] cpu.sbatch PARTS -o RUN [flags of train]
#SBATCH --job-name=halognn
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --exclusive
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@300

# mpirun gives the ranks only a second to save when they are preempted, so srun is preferred.
if [[ -v SLURM_MPI_TYPE ]] || srun --mpi=list 2>&1 | grep -q pmix; then
  launch=(srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpu-bind=sockets)
else
  launch=(mpirun -np "$SLURM_NTASKS" --map-by socket --bind-to socket)
fi

warned=0
ended=0
# Slurm warns only this shell. When it ends the job, the shell must outlive the ranks' checkpoint.
trap 'warned=1' USR1
trap 'ended=1' TERM
"${launch[@]}" halognn train "$@" --resume &
job=$!
while kill -0 "$job" 2>/dev/null; do
  # A launcher that has not yet started its ranks loses a warning, so it is repeated.
  ((warned)) && kill -USR1 "$job"
  sleep 1
done
wait "$job"
status=$?
# Slurm itself requeues a job that it preempts.
((status == 75 && !ended)) || exit "$status"
scontrol requeue "$SLURM_JOB_ID"
