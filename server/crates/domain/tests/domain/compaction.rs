use muster_domain::models::Provider;
use muster_domain::runs::{Compaction, Step, Stop, ToolCall, ToolResult, Turn, excerpt};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

const GOAL: &str = "Make the cart add up.";

/// A turn that makes a call for each size, with results of those sizes.
fn round(number: usize, sizes: &[usize]) -> Vec<Step> {
    let id = |index| format!("{number}-{index}");
    let calls =
        (0..sizes.len()).map(|index| ToolCall { id: id(index), name: "read_file".into(), arguments: "{}".into() });
    let raw = json!([{ "type": "thinking", "signature": "signed" }]);
    let turn = Turn {
        text: "Hm.".into(),
        calls: calls.collect(),
        stop: Stop::ToolUse,
        usage: None,
        provider: Provider::Anthropic,
        raw,
    };
    let result = |(index, &size): (usize, &usize)| {
        let (position, label) = ((number * 10 + index) as i32, format!("Read {}", id(index)));
        Step::Result(ToolResult { call_id: id(index), position, label, output: "é".repeat(size / 2), failed: false })
    };
    [Step::Turn(turn)].into_iter().chain(sizes.iter().enumerate().map(result)).collect()
}

fn prompt(text: &str) -> Step {
    Step::prompt(text)
}

fn text(context: &[Step]) -> String {
    serde_json::to_string(context).unwrap()
}

/// What any provider demands, and what the caller was promised.
fn assert_sound(context: &[Step], room: usize) {
    let size: usize = context.iter().map(Step::size).sum();
    assert!(size <= room, "{size} bytes in room for {room}");
    assert!(matches!((context.first(), context.last()), (Some(Step::Prompt(_)), Some(Step::Prompt(_)))));
    for round in context.chunk_by(|_, next| matches!(next, Step::Result(_))) {
        let asked = if let Step::Turn(turn) = &round[0] {
            turn.calls.iter().map(|call| &call.id).collect()
        } else {
            Vec::new()
        };
        let answered: Vec<_> = round
            .iter()
            .filter_map(|step| if let Step::Result(result) = step { Some(&result.call_id) } else { None })
            .collect();
        assert_eq!(asked, answered);
    }
    assert!(!text(context).contains("signed"), "a signature is void once what came before it has changed");
}

#[test]
fn at_every_size_calls_keep_their_results_and_the_goal_and_latest_request_stay() {
    let mut steps: Vec<_> = (0..30).flat_map(|number| round(number, &[300, 900, 40][..1 + number % 3])).collect();
    steps.insert(9, prompt("The check failed: wanted 42."));
    let whole: usize = steps.iter().map(Step::size).sum();
    for room in Compaction::MIN_ROOM..whole * 5 / 4 {
        // Every size near the smallest, and enough of the rest to cross each round's edge several times.
        if room < 4000 || room % 37 == 0 {
            let context = Compaction::before(Some(GOAL)).then(&steps, room).context();
            assert_sound(&context, room);
            assert!(text(&context).contains(GOAL) && text(&context).contains("wanted 42"), "{room}");
        }
    }
}

#[test]
fn results_too_large_to_keep_are_cut_evenly_and_say_how_to_read_the_rest() {
    let context = Compaction::before(Some(GOAL)).then(&round(1, &[10_000, 10_000, 20, 10_000]), 9000).context();
    assert_sound(&context, 9000);
    let outputs: Vec<_> = context
        .iter()
        .filter_map(|step| if let Step::Result(result) = step { Some(&result.output) } else { None })
        .collect();
    assert_eq!(outputs[2].len(), 20);
    for (index, id) in [(0, 10), (1, 11), (3, 13)] {
        assert!(
            outputs[index].len() > 2000 && outputs[index].contains(&format!("read_output with id {id} and offset"))
        );
    }
}

#[test]
fn older_rounds_become_lines_that_outlast_the_next_compaction() {
    let first = Compaction::before(Some(GOAL)).then(&[round(1, &[3000]), round(2, &[3000])].concat(), 5000);
    let second = first.then(&[&first.context()[1..], &round(3, &[3000])].concat(), 5000);
    let text = second.context()[0].request().unwrap().to_owned();
    assert!(
        text.starts_with(GOAL) && text.ends_with("- Read 1-0 (output 10)\n- You said: Hm.\n- Read 2-0 (output 20)"),
        "{text}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_run_can_be_compacted_again_and_again(
        goal in prop::option::of(0..20_000_usize),
        stretches in prop::collection::vec((prop::collection::vec(prop::collection::vec(0..9000_usize, 0..4), 1..6), Compaction::MIN_ROOM..30_000), 1..4),
    ) {
        let mut compaction = Compaction::before(goal.map(|size| "g".repeat(size)).as_deref());
        for (rounds, room) in stretches {
            let mut steps = compaction.context().split_off(1);
            for (number, sizes) in rounds.iter().enumerate() {
                steps.extend(if sizes.is_empty() { vec![prompt(&"p".repeat(number * 2000 + 1))] } else { round(number, sizes) });
            }
            compaction = compaction.then(&steps, room);
            assert_sound(&compaction.context(), room);
        }
    }

    #[test]
    fn an_excerpt_fits_and_its_offset_is_where_the_cut_begins(text in "\\PC{0,400}", max_bytes in 120..600_usize) {
        let shown = excerpt(&text, max_bytes, Some(i32::MAX));
        prop_assert!(shown.len() <= max_bytes);
        match shown.split_once("\n[The middle was cut.") {
            Some((head, rest)) => prop_assert!(text.starts_with(head) && rest.contains(&[" offset ", &head.len().to_string(), "."].concat())),
            None => prop_assert_eq!(shown, text),
        }
    }
}
