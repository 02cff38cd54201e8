use muster_testkit::{Mode, Person, Reply, Role, Sent};
use serde_json::json;

use crate::office::{
    GREETING, Office, assert_hold_code, assert_hold_the_long_text, code, long_text, round_trip, since,
};
use crate::{in_each_mode, on_each_platform};

/// As many as a command may have.
const COMMAND_LINES: usize = 68;

in_each_mode!(a_task_is_asked_for_approved_and_merged_from_the_chat);
on_each_platform!(replies_answer_a_question_and_decide_a_long_card_and_a_long_result_follows);

/// By its button or, where there are none, by a reply.
pub(crate) fn approve(mode: Mode, person: &Person, card: &Sent) {
    _ = if mode.has_buttons() { person.press_on(card, "Approve") } else { person.reply(card, "approve") };
}

pub(crate) async fn assert_says_who_approved(mode: Mode, person: &Person, card: &Sent) {
    let outcome = person.hears("Approved by owner").await;
    assert_eq!((outcome.id == card.id, outcome.buttons.len()), (mode.has_edits(), 0), "{outcome:#?}");
}

async fn a_task_is_asked_for_approved_and_merged_from_the_chat(mode: Mode) {
    let office = Office::open(mode).await;
    let (ana, (_, repo)) = (&office.ana, office.shop().await);

    ana.command("task Friendlier greeting");
    let card = ana.hears("and what to change").await;
    round_trip(ana).await;
    assert_eq!(repo.file(GREETING).unwrap(), "Hello.\n");
    approve(mode, ana, &card);

    ana.hears("into main as").await;
    assert_eq!(repo.file(GREETING).unwrap(), "Welcome!\n");
    assert_says_who_approved(mode, ana, &card).await;
    if mode.has_edits() {
        assert!(ana.hears("It is done.").await.id < card.id, "the progress is one message");
    }
    approve(mode, ana, &card);
    ana.hears("already approved by owner").await;
    assert!(office.prompts().is_empty());
    office.close().await;
}

async fn replies_answer_a_question_and_decide_a_long_card_and_a_long_result_follows(mode: Mode) {
    let office = Office::open(mode).await;
    let (world, ana, (shop, _repo)) = (&office.world, &office.ana, office.shop().await);
    let ask = Reply::call("ask_human", json!({ "question": "How warm?" }));
    // It does nothing, but it asks for the network, and so for approval.
    let command = json!({ "command": format!(": <<'END'\n{}END", code(COMMAND_LINES)), "network": true });
    world.model.play(Role::Coder, [ask, Reply::call("execute_command", command), Reply::text(long_text())]);

    world.task(&shop, "Friendlier greeting").await;
    let question = ana.hears("How warm?").await;
    let before = round_trip(ana).await;
    ana.reply(&question, "Very warm");
    world.model.await_request(Role::Coder, |request| request.mentions("Very warm")).await;

    let card = ana.hears("Reply approve").await;
    let (parts, before) = (since(ana, &before), round_trip(ana).await);
    assert_hold_code(&parts, COMMAND_LINES);
    let with_buttons = Vec::from_iter(parts.iter().filter(|part| !part.buttons.is_empty()).map(|part| part.id));
    assert_eq!(with_buttons, Vec::from_iter(mode.has_buttons().then_some(card.id)));
    ana.reply(&card, "yes");
    assert_says_who_approved(mode, ana, &card).await;

    ana.hears("The end.").await;
    assert_hold_the_long_text(&since(ana, &before));
    office.close().await;
}
