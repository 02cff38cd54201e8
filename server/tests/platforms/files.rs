use muster_testkit::{File, Mode, Reply, Role, Transcriber};
use reqwest::Method;
use serde_json::json;

use crate::office::{Office, setup};
use crate::on_each_platform;

on_each_platform!(files_pictures_and_voice_notes_are_taken_in_and_artifacts_go_out);
on_each_platform!(what_cannot_be_taken_in_gets_a_short_answer_and_calls_no_model);

async fn files_pictures_and_voice_notes_are_taken_in_and_artifacts_go_out(mode: Mode) {
    let transcriber = Transcriber::start().await;
    let office = Office::with(setup().transcriber(&transcriber), &mode.start().await).await;
    let (world, ana) = (&office.world, &office.ana);
    world.create_workspace(json!({ "name": "shop" })).await;

    ana.send_file(&File::text("notes.txt", "Grüße\n"), "Keep this");
    ana.hears("Saved as the artifact").await;
    ana.hears("Re: Keep this").await;
    let artifact = &office.read("artifacts { nodes { path url } }").await["nodes"][0];
    assert!(artifact["path"].as_str().unwrap().ends_with("notes.txt"), "{artifact}");
    let content = world.owner().http(Method::GET, artifact["url"].as_str().unwrap()).send().await.unwrap();
    assert_eq!(content.text().await.unwrap(), "Grüße\n");

    ana.send_file(&File::image(), "What is this?");
    ana.hears("Re: What is this?").await;
    let shown = world.model.requests(Role::Concierge).pop().unwrap().json().to_string();
    assert!(shown.contains(&format!("data:image/jpeg;base64,{}", File::image().base64())), "{shown}");

    ana.send_file(&File::voice("how is the shop"), "");
    ana.hears("I heard: “how is the shop”").await;
    ana.hears("Re: how is the shop").await;
    assert_eq!((transcriber.heard().len(), transcriber.refusals()), (1, vec![]));

    let register = Reply::call("artifact_register", json!({ "path": "q1/report.md", "content": "# Umsätze\n" }));
    let send = Reply::call("artifact_send", json!({ "path": "q1/report.md" }));
    world.model.play(Role::Concierge, [register, send, Reply::text("There it is.")]);
    ana.say("Send me the report");
    ana.hears("There it is.").await;
    let files = Vec::from_iter(ana.inbox().into_iter().flat_map(|sent| sent.files).map(|file| (file.name, file.bytes)));
    assert_eq!(files, [("report.md".into(), "# Umsätze\n".into())]);
    office.close().await;
}

async fn what_cannot_be_taken_in_gets_a_short_answer_and_calls_no_model(mode: Mode) {
    let office = Office::open(mode).await;
    let mut cases = vec![(File::oversized(), "too large"), (File::voice("hello"), "cannot listen to voice notes")];
    cases.extend((mode.platform() != "slack").then(|| (File::sticker(), "found none of those")));

    for (file, expected) in cases {
        let answer = office.ana.answer_to(|ana| ana.send_file(&file, "")).await.text;
        assert!(answer.contains(expected) && answer.len() < 200, "{file:?}: {answer}");
    }

    office.ana.ask("Never mind").await;
    assert_eq!(office.prompts(), ["Never mind"]);
    office.close().await;
}
