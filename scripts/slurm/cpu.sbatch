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

mpirun -np "$SLURM_NTASKS" --map-by socket --bind-to socket halognn train "$@" --resume &
job=$!
# Slurm warns only this shell, and the signal ends its wait early.
trap 'kill -USR1 "$job"; warned=1' USR1
warned=1
while ((warned)); do
  warned=0
  wait "$job"
  status=$?
done
((status == 75)) || exit "$status"
scontrol requeue "$SLURM_JOB_ID"
