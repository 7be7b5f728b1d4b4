//! What helps a person from a ticket into a failing cluster. Slurm is this machine's, which must be 22.05.

mod expectations;
mod inside;
mod records;

/// A catalogued fault shows in step 6, while `c` waits.
const LICENSES: &str = "schema: 1
cluster: {nodes: [{names: 'n[1-2]', cpus: 1}], licenses: {foo: 2}}
steps:
  - submit: {job: a, licenses: {foo: 1}, limit: 2h}
  - submit: {job: c, begin: 5h}
  - advance: 10m
  - submit: {job: b, licenses: {foo: 1}, epilog: held}
  - cancel: b
  - restart
  - end_epilog: b
  - finish: a
";
