#!/bin/sh
# Accepts the nodes of a job: each by itself, then the rails between them, then all side by side.
#     sbatch --nodes=16 --gpus-per-node=8 --ntasks-per-node=8 slurm-accept.sh [contract.txt]
# BURN sets the length of the burn; raise --time with it. The directory must be shared by the nodes.
#SBATCH --job-name=assay-accept
#SBATCH --exclusive
#SBATCH --no-kill
#SBATCH --time=90

results=accept-${SLURM_JOB_ID:?}
mkdir "$results" && scontrol show hostnames >"$results.hosts" || exit 4

# A node that fails or dies must not end the others' tests. screen reports it.
srun --no-kill --kill-on-bad-exit=0 --wait=0 --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 \
    --cpu-bind=none --mpi=none assay accept -q --time "${BURN:-1h}" \
    --expect-devices "${SLURM_NTASKS_PER_NODE:?}" -o "$results/%h.jsonl"
rails=0
[ "$SLURM_JOB_NUM_NODES" = 1 ] ||
    srun --mpi=pmix assay run rail -q --deadline 15m -o "$results/rails.jsonl" || rails=$?
assay screen "$results" --expect-hosts "$results.hosts" ${1:+--require "$1"} -o "$results.html" ||
    exit
# A rail test that never started has left screen nothing to judge.
[ "$rails" = 0 ] || { echo "the rail test ended with status $rails" >&2 && exit 3; }
