//! A site's cluster with a few of its users, so that every partition has one whom it lets in.

use schedcheck_models::{Action, Association, Cluster, Name, Partition, Request, Scenario, SiteModel, Step};

/// Beside one for each partition.
const FURTHER_USERS: usize = 4;

pub struct Cast {
    pub cluster: Cluster,
    associations: Vec<Association>,
}

impl Cast {
    pub fn of(site: &SiteModel) -> Cast {
        let Some(accounts) = &site.accounts else {
            return Cast { cluster: site.cluster.clone(), associations: Vec::new() };
        };
        let whole = accounts.part(&site.cluster, &accounts.associations);
        let first =
            |partition| accounts.associations.iter().find(|own| qos_in(&whole, partition, own).is_some());
        let mut associations: Vec<Association> = Vec::new();
        for own in
            whole.partitions.iter().filter_map(first).chain(accounts.associations.iter().take(FURTHER_USERS))
        {
            associations.extend((!associations.contains(own)).then(|| own.clone()));
        }
        Cast { cluster: accounts.part(&site.cluster, &associations), associations }
    }

    /// A job that asks for nothing, of the `nth` user whom the partition lets in.
    pub fn admitted(&self, partition: &Partition, nth: usize) -> Request {
        let with_qos = |own| Some((own, qos_in(&self.cluster, partition, own)?));
        let members = Vec::from_iter(self.associations.iter().filter_map(with_qos));
        let mut request = Request { partition: vec![partition.name], ..Request::default() };
        if let Some(&(own, qos)) = members.get(nth % members.len().max(1)) {
            (request.user, request.account) = (Some(own.user), Some(own.account));
            request.qos.extend(Some(qos).filter(|&qos| qos != schedcheck_models::Qos::default_name()));
        }
        request
    }

    pub fn scenario(&self, name: &str, steps: Vec<Step>) -> Scenario {
        let (name, cluster) = (name.into(), self.cluster.clone());
        Scenario { name, ..Scenario::new(cluster, steps) }
    }
}

/// The first QOS with which the partition lets the user in.
fn qos_in(cluster: &Cluster, partition: &Partition, own: &Association) -> Option<Name> {
    let mut lineage = std::iter::successors(Some(own.account), |&name| cluster.find_account(name)?.parent);
    let allows = |list: &[Name], name| list.is_empty() || list.contains(&name);
    let qos = own.qos.iter().copied().find(|&qos| allows(&partition.allow_qos, qos));
    qos.filter(|_| lineage.any(|account| allows(&partition.allow_accounts, account)))
}

pub fn submit(job: &str, request: Request) -> Step {
    Step::Do(Action::Submit(Box::new(Request { job: Name::new(job), ..request })))
}
