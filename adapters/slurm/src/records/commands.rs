//! The read-only commands that collect a cluster's records. The manual gives these, and the sandbox runs them.

/// It needs `-S` and a time too.
pub const JOBS: &str = "sacct -aXDP --noconvert -o JobID,JobIDRaw,User,Account,QOS,Partition,Priority,Reservation,\
    Submit,Eligible,Start,End,Elapsed,Suspended,Timelimit,State,ExitCode,NNodes,NCPUS,ReqTRES,AllocTRES,NodeList";

/// It needs `Start=` and a time too.
pub const EVENTS: &str = "sacctmgr -P show event Event=Node format=NodeName,Start,End,State";

/// A snapshot is the date, and then what these print.
pub const SNAPSHOT: [&str; 2] = [
    "squeue -V",
    "squeue --start -a -t all -o %i|%A|%T|%Q|%P|%u|%a|%q|%v|%V|%S|%e|%l|%D|%C|%m|%W|%n|%N|%Y|%r",
];
