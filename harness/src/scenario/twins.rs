//! `run --twins`: a written scenario, rewritten so that each kind of twin has something to change.

use schedcheck_models::{Action, JobUpdate, Name, Request, Scenario, Seconds, Step, Twin};

use super::{Written, add_implied, flaws};

const MOST_SHAKES: usize = 8;

fn submit(request: Request) -> Step {
    Step::Do(Action::Submit(Box::new(request)))
}

/// The first job that stands by itself, with its step.
fn plain_job(steps: &[Step]) -> Option<(usize, Request)> {
    steps.iter().enumerate().find_map(|(index, step)| match step {
        Step::Do(Action::Submit(own)) if own.array.is_none() && own.min_limit.or(own.deadline).is_none() => {
            Some((index, Request::clone(own)))
        }
        _ => None,
    })
}

fn copy_of(request: Request, name: &str) -> Request {
    let (job, dependency) = (Name::new(name), Vec::new());
    Request { job, dependency, reservation: None, buffer: None, epilog: Default::default(), ..request }
}

fn rewritten(mut steps: Vec<Step>, twin: Twin) -> Option<Vec<Step>> {
    match twin {
        Twin::Restart | Twin::Reconfigure | Twin::Failover => {
            let shake = Step::Do(twin.shake()?);
            let run = steps.len().div_ceil(MOST_SHAKES).max(1);
            steps = steps.chunks(run).flat_map(|own| own.iter().chain([&shake])).cloned().collect();
        }
        Twin::Refusal | Twin::Names => {}
        Twin::Race => {
            let can_race = |step: &Step| matches!(step, Step::Do(action) if action.may_race());
            let first = steps.windows(2).rposition(|pair| pair.iter().all(can_race))?;
            let race = Step::Together(
                steps.drain(first..).take(2).flat_map(|step| step.actions().to_vec()).collect(),
            );
            steps.push(race);
        }
        Twin::Update => {
            let (index, request) = plain_job(&steps)?;
            let (job, limit) = (request.job, request.limit.or(Some(Request::DEFAULT_LIMIT)));
            let update = Step::Do(Action::Update(Box::new(JobUpdate { job, limit, ..JobUpdate::default() })));
            let release = (!request.hold).then_some(Step::Do(Action::Release(job)));
            let held = submit(Request { hold: true, limit: Some(Seconds::minutes(7)), ..request });
            steps.splice(index..=index, [held, update].into_iter().chain(release));
        }
        Twin::PasserBy => {
            let request = Request { hold: true, ..copy_of(plain_job(&steps)?.1, "passer_by") };
            steps.insert(steps.len().div_ceil(2), Step::Do(Action::Cancel(request.job)));
            steps.insert(0, submit(request));
        }
        Twin::Emptied => {
            let request = copy_of(plain_job(&steps)?.1, "forerunner");
            let cancel = Step::Do(Action::Cancel(request.job));
            steps.splice(0..0, [submit(request), cancel]);
        }
    }
    Some(steps)
}

/// The scenario as it is, and then its twins. These lack its `expect` steps, which the added steps could upset.
pub fn with_twins(written: Written) -> Vec<Written> {
    let Written { source, scenario } = &written;
    let steps: Vec<Step> =
        scenario.steps.iter().filter(|step| !matches!(step, Step::Expect(_))).cloned().collect();
    let of_kind = |&twin: &Twin| {
        let (name, steps) = (format!("{}+{twin}", scenario.name), rewritten(steps.clone(), twin)?);
        let mut scenario = Scenario { name, twin: Some(twin), steps, ..scenario.clone() };
        add_implied(&mut scenario);
        flaws(&scenario).is_empty().then(|| Written { source: format!("{source}+{twin}"), scenario })
    };
    let twins: Vec<Written> =
        Twin::ALL.iter().filter(|_| scenario.twin.is_none()).filter_map(of_kind).collect();
    [written].into_iter().chain(twins).collect()
}
