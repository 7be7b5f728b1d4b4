//! The Slurm adapter against the Slurm of this machine, which must be 22.05 with slurmdbd and MariaDB.
#![cfg(target_os = "linux")]

mod bluegene;
mod faults;
mod hosts;
mod isolation;
mod job_submit;
mod jobs;
mod lab;
mod old_releases;
mod policy;
mod releases;
mod resources;
mod right_values;
mod upgrade_check;
