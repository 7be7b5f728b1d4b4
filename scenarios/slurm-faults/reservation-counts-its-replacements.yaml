schema: 1
name: reservation-counts-its-replacements
about: A reservation lists as many nodes as it counts, when it loses more than can be replaced.
cluster:
  nodes:
    - {names: "n[1-3]"}
steps:
  - reserve: {name: r, count: 2, duration: 1h}
  - down: "n[1-2]"
