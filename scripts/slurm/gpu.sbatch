#!/usr/bin/env bash
# Trains with a rank on each GPU, and requeues itself until the run is over.
# Usage: sbatch [--nodes N] gpu.sbatch PARTS -o RUN [flags of train]
#SBATCH --job-name=halognn
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@300

mpirun -np "$SLURM_NTASKS" --bind-to none halognn train "$@" --device cuda --resume &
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
