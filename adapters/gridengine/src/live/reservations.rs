//! Advance reservations. Each takes all the room of its hosts.

use std::collections::BTreeSet;

use schedcheck_models::{Hostlist, Name, Reply, Reservation, ReservationView, TargetError};

use super::Live;
use super::observe::node_set;
use crate::Outcome;
use crate::config::{PLENTY, ROOM};
use crate::names::{self, HOST, HOSTS_QUEUE, RESERVATION, Task, USER, read_date};
use crate::read::xml::Element;

fn view(reservation: &Element) -> Option<ReservationView> {
    let host = |slots: &Element| HOST.read(slots.attribute("queue_instance").split_once('@')?.1);
    Some(ReservationView {
        reservation: RESERVATION.read(reservation.get("name"))?,
        nodes: node_set(reservation.all("granted_slots").into_iter().filter_map(host)),
        start: read_date(reservation.get("start_time"))?,
        end: read_date(reservation.get("end_time"))?,
        users: reservation
            .all("acl")
            .into_iter()
            .filter_map(|entry| USER.read(entry.attribute("user")))
            .collect(),
        flags: Vec::new(),
    })
}

impl Live {
    pub(super) fn reserve(&mut self, asked: &Reservation) -> Outcome<Reply> {
        // Grid Engine knows a reservation by its number, and takes any name twice.
        if self.reservations.contains_key(&asked.name) {
            return Ok(Reply::Refused(format!("{} names a reservation already", asked.name)));
        } else if let Some(refusal) = self.refuse_unknown(&asked.nodes)? {
            return Ok(refusal);
        }
        let of_first =
            self.cluster.partitions[0].nodes.clone().unwrap_or_else(|| self.cluster.node_names().collect());
        let hosts: &Hostlist = if asked.nodes.is_empty() { &of_first } else { &asked.nodes };
        let hosts =
            BTreeSet::from_iter(hosts.iter().map(|&name| format!("{HOSTS_QUEUE}@{}", HOST.spell(name))));
        let count =
            asked.count.map_or(asked.nodes.iter().collect::<BTreeSet<_>>().len(), |count| count as usize);
        let users = if asked.users.is_empty() { &self.cluster.users[..1] } else { &asked.users };
        let mut words = vec!["qrsub".to_string(), "-N".into(), RESERVATION.spell(asked.name)];
        words.extend(["-u".into(), USER.list(users, ","), "-q".into(), names::list(hosts, ",")]);
        words.extend([
            "-pe".into(),
            HOSTS_QUEUE.into(),
            count.to_string(),
            "-l".into(),
            format!("{ROOM}={PLENTY}"),
        ]);
        words.extend(asked.start.into_iter().flat_map(|start| ["-a".into(), names::date(start)]));
        words.extend(["-d".into(), names::length(asked.duration)]);
        let printed = self.cell.run(&words, None)?;
        if printed.succeeded {
            let number = printed.stdout.split(' ').find_map(|word| word.parse().ok());
            let number = number.ok_or(TargetError::Adapter(format!("qrsub printed `{}`", printed.stdout)))?;
            self.reservations.insert(asked.name, number);
        }
        Ok(printed.into())
    }

    pub(super) fn delete_reservation(&mut self, name: Name) -> Outcome<Reply> {
        let number = self.reservations.get(&name).copied().unwrap_or(Task::UNKNOWN.0);
        Ok(self.cell.run(&["qrdel", &number.to_string()], None)?.into())
    }

    pub(super) fn read_reservations(&mut self) -> Outcome<Vec<ReservationView>> {
        if self.reservations.is_empty() {
            return Ok(Vec::new());
        }
        let listed = self.read_xml(&["qrstat", "-xml", "-u", "*"])?;
        let numbers = Vec::from_iter(listed.all("ar_summary").into_iter().map(|own| own.get("id"))).join(",");
        let shown =
            if numbers.is_empty() { listed } else { self.read_xml(&["qrstat", "-xml", "-ar", &numbers])? };
        let views = Vec::from_iter(shown.all("ar_summary").into_iter().filter_map(view));
        self.reservations.retain(|&name, _| views.iter().any(|view| view.reservation == name));
        Ok(views)
    }
}
