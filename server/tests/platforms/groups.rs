use muster_testkit::{Mode, Reply, Role, Telegram};
use serde_json::json;

use crate::approvals::{approve, assert_says_who_approved};
use crate::in_modes;
use crate::office::{GREETING, Office, setup, texts};

in_modes!(only_a_mention_a_reply_or_a_command_is_answered: telegram = TelegramWebhook, slack_events = SlackEvents,
    slack_socket = SlackSocket, discord = DiscordGateway, signal = SignalManyAccounts);
in_modes!(a_group_hears_only_of_its_workspaces_and_only_an_approver_decides_there: telegram = TelegramPolling,
    slack = SlackSocket, discord = DiscordWebhook, signal = SignalOneAccount);
in_modes!(each_thread_gets_its_own_answer: telegram = TelegramPolling, slack = SlackEvents, discord = DiscordGateway);

async fn only_a_mention_a_reply_or_a_command_is_answered(mode: Mode) {
    let office = Office::open(mode).await;
    let ana = office.ana.in_group(-1);

    ana.say_all(&["lunch, anyone?", "approve 2"]);
    office.chat.user(99).in_group(-1).say("not for me");
    ana.make_noise();
    ana.command("help");
    let help = ana.hears("List these commands").await;
    ana.mention("first");
    ana.hears("Re: first").await;
    ana.reply(&help, "second");
    ana.hears("Re: second").await;

    assert_eq!(office.prompts(), ["first", "second"]);
    let public = Vec::from_iter(office.chat.sent().into_iter().filter(|sent| sent.only_for.is_none()));
    assert_eq!(texts(&public)[2..], ["Re: first", "Re: second"]);
    office.close().await;
}

async fn a_group_hears_only_of_its_workspaces_and_only_an_approver_decides_there(mode: Mode) {
    let office = Office::open(mode).await;
    let (world, (shop, repo)) = (&office.world, office.shop().await);
    world.create_workspace(json!({ "name": "payroll" })).await;
    let (ana, ben) = (office.ana.in_group(-1), office.ben(&[&shop]).await.in_group(-1));

    ana.command("link shop");
    ana.hears("can now read").await;
    world.model.play(Role::Concierge, [Reply::call("get_workspaces", json!({})), Reply::text("Just one.")]);
    ana.mention("What is there?");
    ana.hears("Just one.").await;
    let asked = world.model.requests(Role::Concierge).pop().unwrap();
    assert!(asked.result().unwrap().contains("shop") && !asked.mentions("payroll"), "{:?}", asked.result());

    ben.command("task Friendlier greeting");
    let (card, task) = (ben.hears("and what to change").await, world.await_task("Friendlier greeting").await);
    // By its answer, Muster knows the card's id.
    ben.command("help");
    ben.hears("List these commands").await;
    approve(mode, &ben, &card);
    ben.hears("You may not").await;
    assert!(!world.state(&task).await["pendingApproval"].is_null());
    assert_eq!(repo.file(GREETING).unwrap(), "Hello.\n");

    approve(mode, &ana, &card);
    world.await_status(&task, "COMPLETED").await;
    assert_says_who_approved(mode, &ben, &card).await;
    let private_card = office.ana.hears("Approved by owner").await;
    assert_eq!(private_card.buttons, []);
    office.close().await;
}

/// On Slack these are `1800000000.000100` and `1800000000.000200`.
async fn each_thread_gets_its_own_answer(mode: Mode) {
    let office = Office::open(mode).await;
    let [first, second] = [100, 200].map(|thread| office.ana.in_group(-1).in_topic(thread));

    first.mention("slowly, the first");
    second.mention("slowly, the second");
    office.slow.reached().await;
    office.chat.await_acknowledged().await;
    office.slow.release();

    for (thread, answer) in [(first, "Re: slowly, the first"), (second, "Re: slowly, the second")] {
        thread.hears(answer).await;
        assert_eq!(texts(&thread.inbox()), [answer]);
    }
    office.close().await;
}

#[tokio::test]
async fn a_telegram_group_keeps_its_workspaces_when_it_becomes_a_supergroup() {
    let telegram = Telegram::start().await;
    let office = Office::with(setup(), &telegram).await;
    let shop = office.world.create_workspace(json!({ "name": "shop" })).await;
    office.ana.in_group(-1).answer_to(|ana| ana.command("link shop")).await;

    telegram.migrate(-1, -1001);
    office.ana.in_group(-1001).answer_to(|ana| ana.mention("Still there?")).await;

    let groups = office.read("chatGroups { nodes { externalId workspaceIds } }").await;
    assert_eq!(groups["nodes"], json!([{ "externalId": "-1001", "workspaceIds": [shop.id] }]));
    office.close().await;
}
