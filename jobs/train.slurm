#!/bin/bash
# Trains under Slurm, and requeues itself until the model is done. The arguments go to strata-train:
#
#     sbatch --ntasks=64 --cpus-per-task=8 jobs/train.slurm order shards/ -o order.strata
#
# Where Slurm has no PMIx (see `srun --mpi=list`), submit with STRATA_LAUNCHER=mpirun set.
#
#SBATCH --job-name=strata
#SBATCH --ntasks=8
#SBATCH --cpus-per-task=4
#SBATCH --time=2:00:00
#SBATCH --signal=B:USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

if [[ ${STRATA_LAUNCHER:-srun} == mpirun ]]; then
    mpirun -np "$SLURM_NTASKS" --bind-to none strata-train "$@" &
else
    # Where Slurm kills a step at its first failed task, the ranks that it kills would hide the exit of 75.
    srun --mpi=pmix --kill-on-bad-exit=0 --cpus-per-task="$SLURM_CPUS_PER_TASK" strata-train "$@" &
fi
launcher=$!

# The warning reaches only this shell, and interrupts `wait`. Both launchers pass it on.
trap 'warned=1; kill -USR1 "$launcher"' USR1
warned=1
while ((warned)); do
    warned=0
    wait "$launcher"
    status=$?
done

if ((status == 75)); then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
