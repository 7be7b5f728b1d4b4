//! The exemptions of `buffer.*`.

use schedcheck_models::*;

use crate::twist::{SOUND, Twist, faulty, parse, showing};

fn events(shown: &mut Observation) -> &mut Vec<BackEndEvent> {
    &mut shown.burst_buffer.back_end
}

#[test]
fn a_size_is_rounded_only_to_granules_that_the_pool_has_had() {
    let old_granule = showing(|shown| {
        for event in events(shown) {
            if let BackEndEvent::Made { order, .. } = event {
                order.size = Bytes::mebibytes(512);
            }
        }
    });
    let steps = "set_granularity: {pool: p, granularity: ?}; set_granularity: {pool: p, granularity: 1G};
        submit: {job: a, buffer: {size: 1M}}";
    old_granule.edge("buffer.rounding", steps, "512M", "256M");
}

#[test]
fn the_scheduler_is_behind_the_back_end_for_the_lag_at_most() {
    let truth = "buffer.matches-back-end";
    faulty("outside-buffer-unnoticed").lagging().edge(
        truth,
        "create_buffer: {name: x, size: 1G}; advance: ?",
        "99s",
        "100s",
    );
    let steps = "set_granularity: {pool: p, granularity: 2G}; advance: ?";
    faulty("granularity-read-once").lagging().edge(truth, steps, "99s", "100s");
    let in_bytes = showing(|shown| {
        shown.burst_buffer.pools.iter_mut().for_each(|view| view.space.granularity = Bytes(1))
    });
    assert!(in_bytes.lagging().trips(truth, "reconfigure; restart"));
    let lingering =
        showing(|shown| shown.burst_buffer.gone.retain(|buffer| buffer.name() != Name::new("x"))).lagging();
    let steps = "create_buffer: {name: x, size: 1G}; create_buffer: {name: y, size: 1G}; destroy_buffer: x;
        advance: 50s; destroy_buffer: y; advance: ?";
    lingering.declaring("one-buffer-dropped-per-poll").edge(truth, steps, "99s", "100s");
}

#[test]
fn a_buffer_may_be_vague_only_where_that_changes_no_sum() {
    let truth = "buffer.matches-back-end";
    let as_ordered =
        showing(|shown| shown.burst_buffer.buffers.iter_mut().for_each(|view| view.size = Bytes(1 << 30)));
    as_ordered.declaring("ordered-size-until-staged-in").edge(
        truth,
        "submit: {job: a, buffer: {size: 1G, pool: more, stage_in: ?}}",
        "held",
        "instant",
    );
    let no_pool = showing(|shown| shown.burst_buffer.buffers.iter_mut().for_each(|view| view.pool = None));
    no_pool.edge(truth, "create_buffer: {name: x, size: 1G, pool: ?}", "p", "more");
    let no_job =
        showing(|shown| shown.burst_buffer.buffers.retain(|view| view.buffer != BufferId::Job("a".into())));
    no_job.edge(truth, "submit: {job: a, buffer: {size: 1G?}}", ", create: x", "");
}

#[test]
fn stages_are_left_out_or_cut_short_only_where_no_data_is_wanted() {
    let never_made =
        showing(|shown| events(shown).retain(|event| event.buffer() != Some(BufferId::Job("a".into()))));
    never_made.edge("buffer.stage-order", "submit: {job: a, buffer: {size: 1G?}}", ", create: x", "");
    let cut_short = showing(|shown| {
        events(shown).retain(|event| !matches!(event, BackEndEvent::Ended { stage: Stage::Out, .. }))
    });
    cut_short.edge("buffer.stage-order", "submit: {job: a, buffer: {size: 1G}}; ?: a", "cancel", "finish");
}

#[test]
fn a_buffer_is_not_ordered_again_while_it_is_there() {
    let twice = showing(|shown| {
        let again = events(shown).iter().find_map(|event| match *event {
            BackEndEvent::Made { order, .. } => Some(BackEndEvent::Refused { order }),
            _ => None,
        });
        events(shown).extend(again);
    });
    assert!(twice.trips("buffer.stage-order", "submit: {job: a, buffer: {size: 1G}}"));
}

#[test]
fn a_buffer_stays_only_for_an_epilog_or_for_data_that_did_not_get_out() {
    let no_teardown = showing(|shown| {
        events(shown).retain(|event| match event {
            BackEndEvent::Began { stage, .. } | BackEndEvent::Ended { stage, .. } => {
                *stage != Stage::Teardown
            }
            event => !matches!(event, BackEndEvent::Removed { .. }),
        });
    });
    let steps = "submit: {job: a, buffer: {size: 1G, stage_out: held}}; finish: a; end_stage: {job: a, fails: ?}; advance: 1m";
    no_teardown.edge("buffer.no-leak", steps, "true", "false");
    let steps = "submit: {job: a, epilog: ?, buffer: {size: 1G}}; finish: a; advance: 1m";
    no_teardown.edge("buffer.no-leak", steps, "held", "instant");
}

#[test]
fn a_persistent_buffer_is_missed_only_if_it_came_or_went_too_late() {
    let never_removed =
        showing(|shown| events(shown).retain(|event| !matches!(event, BackEndEvent::Removed { .. })));
    let steps = "create_buffer: {name: x, size: 1G}; advance: ?; submit: {job: a, buffer: {destroy: x}}";
    never_removed.lagging().edge("buffer.persistent", steps, "100s", "101s");
    let gone_at_once = showing(|shown| {
        if shown.now == Seconds::ZERO {
            events(shown).push(BackEndEvent::Removed { buffer: BufferId::Persistent("x".into()) });
        }
    });
    let steps = "create_buffer: {name: x, size: 1G}; advance: ?; submit: {job: a, buffer: {use: x}}";
    let misses = |pause| {
        let violations = gone_at_once.lagging().violations(&parse(&steps.replace('?', pause)).unwrap());
        violations.iter().any(|found| found.signature.symptom == "started without it")
    };
    assert_eq!(["100s", "101s"].map(misses), [false, true]);
}

#[test]
fn a_job_waits_beside_free_space_only_for_the_lag_or_behind_another() {
    let waits = faulty("exact-buffer-waits");
    waits.lagging().edge(
        "buffer.progress",
        "submit: {job: a, buffer: {size: 4G}}; advance: ?",
        "102s",
        "103s",
    );
    let steps = "submit: {job: a, begin: 1h?}; submit: {job: b, buffer: {size: 4G}}; advance: 1m";
    waits.edge("buffer.progress", steps, ", buffer: {size: 1G}", "");
}

#[test]
fn an_empty_buffer_finds_space_in_a_full_pool_but_not_in_an_overfull_one() {
    let never_made = showing(|shown| {
        let own = BufferId::Job("a".into());
        events(shown).retain(|event| event.buffer() != Some(own));
        shown.burst_buffer.buffers.retain(|view| view.buffer != own);
    });
    let steps = "create_buffer: {name: x, size: 4G}; set_granularity: {pool: p, granularity: ?};
        submit: {job: a, buffer: {use: x, stage_in: held}}; advance: 1m";
    never_made.edge("buffer.progress", steps, "3G", "2G");
}

#[test]
fn space_is_kept_where_it_is_promised_and_can_be_foreseen() {
    let steps =
        "submit: {job: a, buffer: {size: 2G, pool: p}}; submit: {job: b, buffer: {size: 4G, pool: p}};
        submit: {job: c, buffer: {size: 1G, pool: p}}";
    let greedy = faulty("space-not-kept");
    assert!(!SOUND.trips("", steps));
    assert!(greedy.trips("buffer.space-kept", steps));
    assert!(!Twist { promise: |promises| promises.keeps_buffer_space = false, ..greedy }.trips("", steps));
    assert!(!greedy.trips("", &steps.replace("4G", "7G").replace("pool: p", "pool: more")));
    let regranulated = format!("set_granularity: {{pool: p, granularity: ?}}; {steps}");
    greedy.edge("buffer.space-kept", &regranulated, "512M", "1G");
}
