#!/bin/sh
# One campaign as a Slurm job array, and a job that merges its shards and fails unless the verdict is a pass.
# Run it in a folder that the nodes share, with the options of `schedcheck fuzz`:
#
#     SHARDS=8 ./slurm-array.sh --target slurm --known slurm-22.05 --time 1h
#
# The cluster that runs these jobs is not under test. Each case starts a private one inside its job.
#
# Shrinking may take a quarter longer than the campaign's time. At the limit, SIGTERM ends a shard with a report.
#SBATCH --job-name=schedcheck
#SBATCH --nodes=1
#SBATCH --cpus-per-task=2
#SBATCH --mem=2G
#SBATCH --time=1:30:00
#SBATCH --signal=B:TERM@60
set -eu

if [ -n "${SLURM_ARRAY_TASK_ID-}" ]; then
    # The array's id is a new seed each night, and the same in every task.
    exec schedcheck fuzz "$@" --seed "$SLURM_ARRAY_JOB_ID" --jobs "$SLURM_CPUS_PER_TASK" \
        --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
        --out "schedcheck-$SLURM_ARRAY_JOB_ID/shards/$SLURM_ARRAY_TASK_ID"
fi

array=$(sbatch --parsable --array="1-${SHARDS:-8}" --output=schedcheck-%A-%a.log "$0" "$@")
# With several clusters, sbatch prints `id;cluster`.
array=${array%%;*}
night=schedcheck-$array
sbatch --job-name=schedcheck-merge --dependency="afterany:$array" --mem=1G --time=10 --output="$night.log" \
    --wrap="schedcheck merge $night/shards/* --out $night"
echo "The report will be in $night.log and $night/report.json."
