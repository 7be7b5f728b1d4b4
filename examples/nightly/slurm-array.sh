#!/bin/sh
# One campaign as a Slurm job array, and a job that merges its shards and fails unless the verdict is a pass.
# Run it in a folder that the nodes share, with the options of `schedcheck fuzz`:
#
#     SHARDS=8 ./slurm-array.sh --target slurm:/opt/new --against slurm:/opt/last --known auto --time 1h
#
# Each night first plays the findings of the last, to which the link schedcheck-last leads.
# The cluster that runs these jobs is not under test. Each case starts a private one inside its job.
#
# A campaign ends within its --time. At the limit, SIGTERM ends a shard with a report.
#SBATCH --job-name=schedcheck
#SBATCH --nodes=1
#SBATCH --cpus-per-task=2
#SBATCH --mem=2G
#SBATCH --time=1:10:00
#SBATCH --signal=B:TERM@60
set -eu

if [ -n "${SLURM_ARRAY_TASK_ID-}" ]; then
    if [ -d schedcheck-last ]; then
        set -- "$@" --from schedcheck-last
    fi
    # The array's id is a new seed each night, and the same in every task.
    exec schedcheck fuzz "$@" --seed "$SLURM_ARRAY_JOB_ID" --jobs "$SLURM_CPUS_PER_TASK" \
        --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
        --out "schedcheck-$SLURM_ARRAY_JOB_ID/shards/$SLURM_ARRAY_TASK_ID"
fi

array=$(sbatch --parsable --array="1-${SHARDS:-8}" --output=schedcheck-%A-%a.log "$0" "$@")
# With several clusters, sbatch prints `id;cluster`.
array=${array%%;*}
night=schedcheck-$array
# An inconclusive night may have lost findings with its shards, so the next does not start from it.
sbatch --job-name=schedcheck-merge --dependency="afterany:$array" --mem=1G --time=10 --output="$night.log" \
    --wrap="schedcheck merge $night/shards/* --out $night; verdict=\$?
        if [ \$verdict -le 1 ]; then ln -sfn $night schedcheck-last; fi; exit \$verdict"
echo "The report will be in $night.log and $night/report.json."
