schema: 1
name: granularity-survives-reconfigure
about: A reconfigure keeps the first pool's granularity. Slurm 22.05 rounds to single bytes until its next poll.
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: fast, granularity: 1G, granules: 4}
steps:
  - reconfigure
  - submit: {job: a, buffer: {size: 1M}}
