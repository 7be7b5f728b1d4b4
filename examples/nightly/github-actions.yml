# One campaign a night over four runners. Copy it to .github/workflows/ of a repository that holds schedcheck.
name: schedcheck nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: cargo build --release --locked -p schedcheck
      - uses: actions/upload-artifact@v4
        with:
          name: program
          path: target/release/schedcheck

  fuzz:
    needs: build
    runs-on: ubuntu-latest
    # Debian 12 has Slurm 22.05. A plain container forbids the namespaces of the private clusters.
    container:
      image: debian:12
      options: --privileged
    timeout-minutes: 80
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: program
      - run: |
          install schedcheck /usr/local/bin
          scripts/install-packages slurmctld slurmd slurm-client slurmdbd slurm-wlm-mysql-plugin mariadb-server zstd
          mkdir -p last
          schedcheck doctor
      - name: Fetch the findings of the last night
        uses: actions/cache/restore@v4
        with:
          path: last
          key: schedcheck-last-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: schedcheck-last-
      - name: Fuzz
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        # The run's id is a new seed each night, and the same in every shard.
        # To gate a build of your own, give it as --target, and the last release as --against.
        run: >-
          exec schedcheck fuzz --target slurm --known slurm-22.05 --time 1h
          --seed "$GITHUB_RUN_ID" --shard "$SHARD/$SHARDS" --from last --out shard
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard
          overwrite: true

  merge:
    needs: [build, fuzz]
    # A shard that failed or was lost is for the report to judge.
    if: always() && needs.build.result == 'success'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
      - name: Merge
        run: |
          chmod +x program/schedcheck
          verdict=0
          program/schedcheck merge shard-* || verdict=$?
          # An inconclusive night may have lost findings with its shards, so the next does not start from it.
          if [ "$verdict" -le 1 ]; then cp -r schedcheck-out last; fi
          exit "$verdict"
      - if: always() && hashFiles('last/report.json') != ''
        uses: actions/cache/save@v4
        with:
          path: last
          key: schedcheck-last-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always() && hashFiles('schedcheck-out/summary.md') != ''
        run: cat schedcheck-out/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: schedcheck-out
          path: schedcheck-out
          overwrite: true
