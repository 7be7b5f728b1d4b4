schema: 1
name: refused-buffer-returns-space-once
about: The space of a buffer that the back end refuses is given back once. Slurm 22.05 gives it back twice.
cluster:
  nodes:
    - {names: n1, cpus: 2}
  pools:
    - {name: fast, granularity: 1G, granules: 4}
steps:
  - submit: {job: a, buffer: {size: 2G}}
  - together:
      - create_buffer: {name: theirs, size: 2G}
      - submit: {job: b, buffer: {size: 1G}}
