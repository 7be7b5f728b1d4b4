//! The waits of a site's jobs by partition, QOS and size, and how near they come to those recorded.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schedcheck_models::Seconds;
use schedcheck_reports::{Grouping, Nearness, Sides, WaitGroup, Waited, Waits};

use crate::trace::TraceJob;
use crate::trace::site::SiteJobs;

/// Of partitions, and of QOS. Those with the fewest jobs beyond make one group.
const MOST_GROUPS: usize = 16;

/// By job. A play that never began has none.
pub(super) type Starts<'a> = &'a [Option<Seconds>];

fn waited(waits: impl Iterator<Item = u64>) -> Option<Waited> {
    let mut waits = Vec::from_iter(waits);
    waits.sort_unstable();
    let (started, sum) = (waits.len(), waits.iter().map(|&wait| wait as f64).sum::<f64>());
    let quantile = |part: usize| waits[(started * part).div_ceil(Waited::PARTS).saturating_sub(1)];
    let quantiles = || (0..=Waited::PARTS).map(quantile).collect();
    (started > 0).then(|| Waited {
        started: started as u64,
        mean: sum / started as f64,
        quantiles: quantiles(),
    })
}

fn wait(jobs: &[TraceJob], starts: Starts, place: usize) -> Option<u64> {
    Some((*starts.get(place)?)?.0.saturating_sub(jobs[place].submit.0))
}

fn nearness(jobs: &[TraceJob], starts: Starts) -> Option<Nearness> {
    let pair =
        |place: usize| Some((f64::from(jobs[place].recorded_wait?), wait(jobs, starts, place)? as f64));
    let pairs = Vec::from_iter((0..jobs.len()).filter_map(pair));
    let errors = waited(pairs.iter().map(|(recorded, played)| (recorded - played).abs() as u64))?;
    let mean = |value: fn(&(f64, f64)) -> f64| pairs.iter().map(value).sum::<f64>() / pairs.len() as f64;
    Some(Nearness {
        jobs: errors.started,
        recorded_mean_seconds: mean(|pair| pair.0),
        played_mean_seconds: mean(|pair| pair.1),
        median_error_seconds: errors.quantiles[Waited::PARTS / 2] as f64,
        near_share: mean(|pair| f64::from(u8::from(Nearness::is_near(pair.0, pair.1)))),
    })
}

/// The places of the jobs with each key.
fn by_key<K: Ord>(jobs: &[TraceJob], key: impl Fn(&TraceJob) -> Option<K>) -> BTreeMap<K, Vec<usize>> {
    let mut groups = BTreeMap::<K, Vec<usize>>::new();
    for (place, key) in jobs.iter().enumerate().filter_map(|(place, job)| Some((place, key(job)?))) {
        groups.entry(key).or_default().push(place);
    }
    groups
}

fn groups(fitted: &SiteJobs) -> Vec<(Grouping, String, Vec<usize>)> {
    let jobs = &fitted.jobs;
    let mut all = vec![(Grouping::All, "all".into(), Vec::from_iter(0..jobs.len()))];
    for (by, groups) in [
        (Grouping::Partition, by_key(jobs, |job| fitted.kind_of(job).request.partition.first().copied())),
        (Grouping::Qos, by_key(jobs, |job| fitted.kind_of(job).request.qos.first().copied())),
    ] {
        let mut groups =
            Vec::from_iter(groups.into_iter().map(|(name, places)| (by, name.to_string(), places)));
        groups.sort_by_key(|group| Reverse(group.2.len()));
        let rest = groups.split_off(groups.len().min(MOST_GROUPS));
        let others =
            (by, format!("({} more)", rest.len()), Vec::from_iter(rest.into_iter().flat_map(|own| own.2)));
        all.extend(groups.into_iter().chain(Some(others).filter(|own| !own.2.is_empty())));
    }
    // Up to 1, 4, 16, 64 and so on.
    let class = |job: &TraceJob| {
        u64::from(fitted.kind_of(job).recorded_processors).next_power_of_two().ilog2().div_ceil(2)
    };
    all.extend(by_key(jobs, |job| Some(4_u64.pow(class(job)))).into_iter().map(|(most, places)| {
        (Grouping::Size, if most == 1 { "1".into() } else { format!("{}-{most}", most / 4 + 1) }, places)
    }));
    all
}

pub(super) fn compare(fitted: &SiteJobs, old: Option<Starts>, played: Starts) -> Waits {
    let jobs = &fitted.jobs;
    let group = |(by, name, places): (Grouping, String, Vec<usize>)| {
        let of = |starts: Starts| waited(places.iter().filter_map(|&place| wait(jobs, starts, place)));
        let recorded = waited(places.iter().filter_map(|&place| jobs[place].recorded_wait.map(u64::from)));
        WaitGroup {
            by,
            name,
            jobs: places.len() as u64,
            waits: Sides { recorded, old: old.and_then(of), played: of(played) },
        }
    };
    Waits {
        changes: None,
        nearness: nearness(jobs, old.unwrap_or(played)),
        loads: fitted.loads.clone(),
        groups: groups(fitted).into_iter().map(group).collect(),
    }
}
