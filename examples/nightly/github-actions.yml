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
    timeout-minutes: 100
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
          scripts/install-packages slurmctld slurmd slurm-client slurmdbd slurm-wlm-mysql-plugin mariadb-server
          schedcheck doctor
      - name: Fuzz
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        # The run's id is a new seed each night, and the same in every shard.
        run: >-
          exec schedcheck fuzz --target slurm --known slurm-22.05 --time 1h
          --seed "$GITHUB_RUN_ID" --shard "$SHARD/$SHARDS" --out shard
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
          program/schedcheck merge shard-*
      - if: always() && hashFiles('schedcheck-out/summary.md') != ''
        run: cat schedcheck-out/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: schedcheck-out
          path: schedcheck-out
          overwrite: true
