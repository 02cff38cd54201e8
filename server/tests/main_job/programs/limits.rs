use serde_json::json;

use super::{ANEW, greet, say, scripted, wait, with};
use crate::{Shop, reason};

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn its_reported_cost_stops_it_at_a_cap_until_that_is_raised() {
    let first = vec![greet(), json!({ "cost": 2.0 }), json!({ "cost": 6.0 }), wait()];
    let shop =
        Shop::run_by(scripted(&[(ANEW, vec![json!({ "cost": 1.0 }), say("Made it warmer.")]), ("", first)])).await;
    let task = shop.task().await;
    let state = shop.world.await_status(&task, "BLOCKED").await;
    assert!(reason(&state).contains("budget") && reason(&state).contains("$6.00"), "{state}");

    shop.change("setCap(input: { scope: TASK, subjectId: 1, period: TOTAL, dollars: 10 }) { name }").await;
    shop.world.finish(&task).await;
    assert_eq!(shop.dollars(&task).await, 7.0);
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_turn_that_ends_over_the_cap_is_kept_and_the_next_does_not_start() {
    let shop = Shop::run_by(scripted(&[("", vec![greet(), say("Made it warmer."), json!({ "cost": 6.0 })])])).await;
    let state = shop.world.await_status(&shop.task().await, "BLOCKED").await;
    assert!(
        state["stage"].as_str().unwrap().eq_ignore_ascii_case("review") && reason(&state).contains("budget"),
        "{state}"
    );
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn one_that_hangs_is_stopped_at_its_time_limit() {
    let hanging = scripted(&[("", vec![json!({ "wait": "ever" })])]);
    let shop = Shop::run_by(with(hanging, "timeLimitSeconds", json!(1))).await;
    let task = shop.task().await;
    let state = shop.world.await_status(&task, "BLOCKED").await;
    assert!(reason(&state).starts_with("Scripted was stopped at its time limit"), "{state}");
    shop.await_no_program().await;

    shop.change_program(scripted(&[("", vec![greet(), say("Done.")])])).await;
    shop.retry(&task).await;
    shop.world.finish(&task).await;
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn at_its_usage_limit_it_waits_for_the_reset() {
    let limit =
        |reset: &str| json!({ "fail": { "code": -32003, "message": "Limit hit", "data": { "resetsAt": reset } } });
    let shop = Shop::run_by(scripted(&[("", vec![greet(), limit("2999-01-02T03:04:00Z")])])).await;
    let task = shop.task().await;
    let state = shop.world.await_status(&task, "BLOCKED").await;
    assert_eq!(
        reason(&state),
        "Scripted has reached its usage limit. It says: Limit hit (It is reset on 2999-01-02 at 03:04 UTC.)"
    );

    // Nobody retries it: once a reset has passed, it goes on by itself.
    let waited = vec![say("Still limited."), limit("2001-01-02T03:04:00Z")];
    shop.change_program(scripted(&[("Still limited.", vec![say("Made it warmer.")]), ("", waited)])).await;
    shop.world.finish(&task).await;
}
