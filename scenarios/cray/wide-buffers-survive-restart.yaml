schema: 1
name: wide-buffers-survive-restart
about: Buffers at and next to 2^31, 2^32 and 2^52 bytes keep every byte across a restart.
cluster:
  nodes:
    - {names: n1, cpus: 16}
  pools:
    - {name: bytes, granularity: 1B, granules: 36028797018963968}
steps:
  - submit: {job: make_below_31, buffer: {create: below_31, size: 2147483647B}}
  - submit: {job: at_31, buffer: {size: 2147483648B}}
  - submit: {job: make_above_31, buffer: {create: above_31, size: 2147483649B}}
  - submit: {job: make_below_32, buffer: {create: below_32, size: 4294967295B}}
  - submit: {job: at_32, buffer: {size: 4294967296B}}
  - submit: {job: make_above_32, buffer: {create: above_32, size: 4294967297B}}
  - submit: {job: make_below_52, buffer: {create: below_52, size: 4503599627370495B}}
  - submit: {job: at_52, buffer: {size: 4503599627370496B}}
  - submit: {job: make_above_52, buffer: {create: above_52, size: 4503599627370497B}}
  - advance: 3m
  - restart
  - expect: {buffer: {name: below_31, size: 2147483647B}}
  - expect: {buffer: {job: at_31, size: 2147483648B}}
  - expect: {buffer: {name: above_31, size: 2147483649B}}
  - expect: {buffer: {name: below_32, size: 4294967295B}}
  - expect: {buffer: {job: at_32, size: 4294967296B}}
  - expect: {buffer: {name: above_32, size: 4294967297B}}
  - expect: {buffer: {name: below_52, size: 4503599627370495B}}
  - expect: {buffer: {job: at_52, size: 4503599627370496B}}
  - expect: {buffer: {name: above_52, size: 4503599627370497B}}
  - expect: {pool: {name: bytes, used: 13510818209464320B}}
