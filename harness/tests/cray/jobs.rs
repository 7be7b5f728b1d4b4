//! What a buffer or a health check excuses in a job's plan, state and counters.

use schedcheck_models::*;

use crate::twist::{SOUND, Twist, faulty, showing};

#[test]
fn a_start_is_promised_once_the_buffer_is_staged_in() {
    let steps = "submit: {job: a, nodelist: n0, exclusive: true, health_check: held};
        submit: {job: b, nodelist: n0, buffer: {size: 1G, stage_in: ?}}; finish: a";
    faulty("health-check-slip").edge("plan.", steps, "held", "instant");
}

#[test]
fn a_plan_may_be_older_than_a_stage_in_only_on_a_target_that_lags() {
    let steps = "submit: {job: a, nodelist: n0, exclusive: true, health_check: held};
        submit: {job: b, nodelist: n0, buffer: {size: 1G}}?; finish: a";
    faulty("health-check-slip").lagging().edge("plan.no-slip", steps, "", "; advance: 1s");
    assert!(faulty("health-check-slip").trips("plan.no-slip", &steps.replace('?', "")));
}

#[test]
fn a_job_may_slip_when_a_higher_one_has_got_its_buffer() {
    thread_local!(static LOWER: std::cell::RefCell<Vec<JobView>> = const { std::cell::RefCell::new(Vec::new()) });
    // Both waiting jobs show the same start, until the lower makes way in the second second.
    let show = |shown: &mut Observation| {
        for job in shown.jobs.iter_mut().filter(|job| job.state == JobState::Pending) {
            (job.start, job.planned) = (Some(Seconds(3600)), Default::default());
        }
        LOWER.with_borrow_mut(|lower| {
            lower.extend(shown.jobs.iter().filter(|job| job.job == Name::new("lower")).cloned());
            let late = lower.last().filter(|_| shown.now == Seconds(2));
            shown.jobs.extend(late.map(|view| JobView { start: Some(Seconds(7200)), ..view.clone() }));
        });
    };
    let promise =
        |promises: &mut Promises| (promises.buffer_lag, promises.planned) = (Seconds(100), Planned::EveryJob);
    let steps = "submit: {job: a, nodes: 2, exclusive: true};
        submit: {job: higher, nodes: 2, buffer: {size: 1G, stage_in: held}};
        submit: {job: lower, nodes: 2}; advance: 1s; ?; advance: 1s";
    let (inside, outside) = ("end_stage: higher", "submit: {job: c, hold: true}");
    Twist { show, promise, ..SOUND }.edge("plan.no-slip", steps, inside, outside);
}

#[test]
fn a_job_may_be_held_when_the_buffer_that_it_uses_has_gone() {
    let holding = showing(|shown| {
        let is_later = shown.now > Seconds::ZERO;
        shown.jobs.iter_mut().for_each(|job| job.held = is_later);
    });
    let steps = "create_buffer: {name: x, size: 1G}; create_buffer: {name: y, size: 1G};
        submit: {job: a, buffer: {use: x, stage_in: held}}; destroy_buffer: ?; advance: 1s; reconfigure";
    holding.edge("state.preserved", steps, "x", "y");
}

#[test]
fn a_job_is_held_only_if_it_cannot_have_its_buffer() {
    let holding = showing(|shown| {
        let is_later = shown.now > Seconds::ZERO;
        shown.jobs.iter_mut().for_each(|job| job.held = is_later);
    });
    let steps =
        "submit: {job: a, buffer: {size: 1G, stage_in: held}}; submit: {job: b, nodes: 2, exclusive: true};
        advance: 1s; end_stage: {job: a, fails: ?}";
    holding.edge("job.transition", steps, "true", "false");
    let steps = "create_buffer: {name: x, size: 1G, user: ?}; advance: 1s;
        submit: {job: a, buffer: {create: x, size: 1G, stage_in: held}}";
    holding.edge("job.transition", steps, "bob", "ann");
    let steps = "submit: {job: a, buffer: {size: 1G, stage_in: held}}; end_stage: {job: a, fails: true};
        advance: ?; reconfigure";
    holding.edge("state.preserved", steps, "1s", "2s");
}

#[test]
fn a_waiting_job_may_show_a_stage_out_only_while_the_back_end_is_at_one() {
    let late = showing(|shown| {
        let state = if shown.now == Seconds::ZERO { JobState::Pending } else { JobState::StageOut };
        shown.jobs.iter_mut().filter(|job| job.restarts > 0).for_each(|job| job.state = state);
    });
    let steps =
        "submit: {job: a, buffer: {size: 1G, stage_out: ?}}; down: 'n[0-1]'; advance: 1s; reconfigure";
    late.declaring("requeued-job-stages-out").edge("state.preserved", steps, "held", "instant");
}

#[test]
fn a_begin_time_is_put_off_only_by_the_lag_and_for_a_buffer() {
    let late = showing(|shown| {
        shown.jobs.iter_mut().for_each(|job| job.begin = job.begin.map(|at| at + Seconds(50)))
    });
    let late = late.lagging().declaring("begin-put-off-for-buffer");
    late.edge("state.", "submit: {job: a, begin: ?, buffer: {size: 1G}}", "50s", "51s");
    late.edge("state.", "submit: {job: a, begin: 50s?}", ", buffer: {size: 1G}", "");
}

#[test]
fn only_a_job_that_stages_out_may_accrue_unseen() {
    let accruing = showing(|shown| {
        for view in shown.usage.iter_mut().filter(|view| view.used[&Measure::Jobs] == 0) {
            view.used.insert(Measure::Accruing, view.used[&Measure::Submitted]);
        }
    });
    let steps = "submit: {job: a, buffer: {size: 1G, stage_out: ?}}; requeue: a";
    accruing.edge("counter.", steps, "held", "instant");
}

#[test]
fn only_a_job_with_a_buffer_may_be_made_exclusive() {
    let exclusive = showing(|shown| {
        shown.jobs.iter_mut().for_each(|job| std::sync::Arc::make_mut(&mut job.terms).exclusive = true);
    });
    exclusive.declaring("exclusive-for-buffer").edge(
        "state.reads-back",
        "submit: {job: a, hold: true, ?}",
        "buffer: {size: 1G}",
        "cpus: 1",
    );
}

#[test]
fn a_health_check_lets_go_only_of_down_nodes_and_of_cpus_that_were_given_up() {
    let no_cpus = showing(|shown| {
        shown.jobs.iter_mut().flat_map(|job| &mut job.cleaning).for_each(|share| share.each.cpus = 0);
    });
    no_cpus.edge(
        "job.health-check",
        "submit: {job: a, health_check: held}; ?; cancel: a",
        "suspend: a",
        "advance: 1s",
    );
    let only_n1 = showing(|shown| {
        shown
            .jobs
            .iter_mut()
            .flat_map(|job| &mut job.cleaning)
            .for_each(|share| share.nodes = "n1".parse().unwrap());
    });
    only_n1.edge(
        "job.health-check",
        "submit: {job: a, nodes: 2, health_check: held}; ?",
        "down: n0",
        "cancel: a",
    );
}
