//! Which of a site's values never reach a private cluster, and which settings are its policy.

use serde::{Deserialize, Serialize};

/// What takes the place of a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum StandIn {
    /// A stub, which is a program too.
    File,
    Folder,
    Host,
    Address,
    Port,
    User,
    Everyone,
    Word,
    /// The private cluster's own value, and without one the setting is not given.
    Own,
    /// schedcheck does not know the key, so its value may be anything.
    Unknown,
}

/// By how a key ends. The first row that fits counts.
const ENDINGS: [(Option<StandIn>, &str); 10] = [
    (None, "ExclusiveUser TrackWCKey"),
    (
        Some(StandIn::Own),
        "AuthType AuthInfo AuthAltTypes AuthAltParameters AuthParameters CredType ClusterName TLSType TLSParameters \
         CertgenParameters CertmgrType CertmgrParameters JobCompParams AccountingStorageParameters ExternalHost \
         AccountingStoragePass SlurmctldHost SlurmctldAddr FederationParameters StepOptions PluginDir PowerAction \
         DenyGroups DenyUsers AuthUsers BcastAddr BcastExclude NodeHostname NodeAddr",
    ),
    (Some(StandIn::Everyone), "AllowGroups AllowUsers AllocNodes"),
    (Some(StandIn::Folder), "Dir Location TmpFS ChosLoc Mountpoint"),
    (
        Some(StandIn::File),
        "Program Prog Prolog Epilog PrologSlurmctld EpilogSlurmctld Script Command File Files Loc Config Key Certificate",
    ),
    (Some(StandIn::Host), "Host Machine Controller MailDomain"),
    (Some(StandIn::Address), "Addr"),
    (Some(StandIn::Port), "Port"),
    (Some(StandIn::User), "User"),
    (Some(StandIn::Word), "Pass Reason SchedulerAuth"),
];

pub fn stand_in(key: &str) -> Option<StandIn> {
    ENDINGS.iter().find(|(_, endings)| endings.split_whitespace().any(|ending| key.ends_with(ending)))?.0
}

/// By how they begin: the settings of the whole cluster that decide on jobs, and need nothing but the controller.
const POLICY: &str = "AccountingStorageEnforce AccountingStorageTRES AllowSpec CompleteWait DefCpu DefMem Dependency
    DisableRootJobs EnforcePartLimits FairShare JobDefaults JobRequeue JobSubmit KillWait MaxArray MaxBatch MaxJob MaxMem
    MaxStep MaxTasks MCS OverTimeLimit Preempt Priority Requeue ResvOverRun ReturnToService SchedulerParameters
    SchedulerTimeSlice SchedulerType SelectType TopologyParam TrackWCKey";

pub fn is_policy(key: &str) -> bool {
    POLICY.split_whitespace().any(|stem| key.starts_with(stem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_policy_is_replaced_and_no_program_or_password_is_kept() {
        for key in super::super::keys::all() {
            assert!(!(is_policy(key) && stand_in(key).is_some()), "{key}");
            let is_risky =
                ["Prog", "Pass", "Path", "Dir", "Host", "Addr"].iter().any(|part| key.contains(part));
            assert!(!is_risky || stand_in(key).is_some(), "{key}");
        }
    }
}
