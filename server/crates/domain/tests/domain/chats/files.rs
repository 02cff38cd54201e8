use muster_domain::artifacts::{self, ArtifactFilter};
use muster_domain::chats::files::{self, Fetched};
use muster_domain::chats::{self, Attachment, Incoming, Platform};
use muster_domain::{ChatFileId, ConversationId, PageRequest, TaskId, approvals};

use super::{FIRST, from};
use crate::fixture::{Fixture, write_with};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n and so on";

impl Fixture {
    async fn attach(&self, text: &str, reply_to: Option<String>) {
        let attachment = Attachment { source: "1".into(), name: None, media_type: None, size: None, is_voice: false };
        self.receive(Incoming { attachments: vec![attachment], reply_to, ..from(Platform::Telegram, "7", text) }).await;
    }

    /// Returns what the sender is told.
    async fn fetch(&self, fetched: Fetched) -> String {
        self.deliver(1).await;
        let sent = files::next_to_fetch(self.db(), FIRST).await.unwrap().unwrap();
        self.store.write(async move |tx| files::take_fetched(&tx, &sent, vec![fetched]).await).await.unwrap();
        self.read(1).await.join("\n")
    }

    async fn artifact_paths(&self) -> Vec<String> {
        let page = artifacts::list(self.db(), &self.owner, &ArtifactFilter::default(), &PageRequest::default()).await;
        page.unwrap().items.into_iter().map(|artifact| artifact.path).collect()
    }
}

fn file(name: Option<&str>, bytes: &[u8]) -> Fetched {
    Fetched::File { name: name.map(Into::into), bytes: bytes.into() }
}

#[tokio::test]
async fn a_file_becomes_an_artifact_and_later_messages_wait_behind_it() {
    let fixture = Fixture::new().await;
    fixture.pair("7", &fixture.owner).await;
    fixture.attach("Look", None).await;
    fixture.hear("7", "and hurry").await;
    assert_eq!(fixture.waiting().await, [""; 0]);

    let saved = "Saved as the artifact chat/1-notes.md in Shop.";
    assert_eq!(fixture.fetch(file(Some("../../notes.md"), b"# Notes")).await, saved);
    assert_eq!(fixture.waiting().await, [format!("Look\n\n[Attachment 1: notes.md. {saved}]"), "and hurry".into()]);
}

#[tokio::test]
async fn among_several_workspaces_a_file_waits_until_it_is_clear_whose_it_is() {
    let fixture = Fixture::new().await;
    let (id, owner) = (fixture.task_from_chat().await, &fixture.owner);
    fixture.other_workspace("Blog").await;
    fixture.attach("", None).await;
    assert_eq!((fixture.fetch(file(None, PNG)).await, fixture.artifact_paths().await.len()), (String::new(), 0));
    let prompt = fixture.store.write(async |tx| chats::take_waiting(&tx, FIRST).await).await.unwrap().unwrap();
    assert_eq!(prompt.pictures().collect::<Vec<_>>(), [ChatFileId(1)]);

    let give = async |from| {
        write_with!(fixture.store, [owner], |tx| files::give_to_task(tx, owner, from, &[ChatFileId(1)], id))
    };
    assert!(give(ConversationId(2)).await.is_err(), "it belongs to another conversation");
    give(FIRST).await.unwrap();
    assert_eq!(fixture.task(id).await.instructions, "Attached, for artifact_get: chat/1-file.png");
    assert_eq!(files::pictures_for(fixture.db(), id).await.unwrap(), prompt.files);
    let picture = files::pictures(fixture.db(), vec![ChatFileId(1)]).await.unwrap().remove(0);
    assert_eq!((&*picture.media_type, &picture.bytes[..]), ("image/png", PNG));
}

#[tokio::test]
async fn a_file_goes_with_the_command_in_its_caption() {
    let fixture = Fixture::new().await;
    fixture.pair("7", &fixture.owner).await;
    fixture.attach("/task Import this", None).await;
    fixture.fetch(file(Some("prices.csv"), b"a,b")).await;
    assert_eq!(fixture.task(TaskId(1)).await.instructions, "Attached, for artifact_get: chat/1-prices.csv");
}

#[tokio::test]
async fn a_voice_note_is_shown_and_passed_on_but_decides_nothing() {
    let fixture = Fixture::new().await;
    fixture.bring_to_approval(fixture.task_from_chat().await).await;
    let card = fixture.deliver(1).await.pop().unwrap();
    fixture.attach("", None).await;
    assert_eq!(fixture.fetch(Fetched::Heard("approve 2".into())).await, "I heard: “approve 2”");
    assert_eq!(fixture.waiting().await, ["approve 2"]);

    fixture.attach("", Some(card.id.to_string())).await;
    assert!(fixture.fetch(Fetched::Heard("Yes.".into())).await.ends_with("please decide in writing."));
    assert_eq!(approvals::pending_for(fixture.db(), &[TaskId(1)]).await.unwrap().len(), 1);
}

#[tokio::test]
async fn what_could_not_be_fetched_calls_no_model_and_holds_up_nothing() {
    let fixture = Fixture::new().await;
    fixture.pair("7", &fixture.owner).await;
    fixture.attach("", None).await;
    fixture.hear("7", "next").await;
    assert_eq!(fixture.fetch(Fetched::Failed("Too large.".into())).await, "Too large.");
    assert_eq!(fixture.waiting().await, ["next"]);
}

#[tokio::test]
async fn an_album_is_one_message_whichever_of_its_items_has_the_caption() {
    let fixture = Fixture::new().await;
    fixture.pair("7", &fixture.owner).await;
    let item = async |text| {
        let photo = Attachment { source: "1".into(), name: None, media_type: None, size: None, is_voice: false };
        let item =
            Incoming { attachments: vec![photo], album: Some("a".into()), ..from(Platform::Telegram, "7", text) };
        fixture.receive(item.clone()).await;
        fixture.receive(item).await;
        files::next_to_fetch(fixture.db(), FIRST).await.unwrap().unwrap()
    };
    for read in [item("").await, item("/task Match these").await] {
        let fetched = vec![file(None, PNG); read.attachments.len()];
        fixture.store.write(async move |tx| files::take_fetched(&tx, &read, fetched).await).await.unwrap();
    }
    assert_eq!(
        fixture.task(TaskId(1)).await.instructions,
        "Attached, for artifact_get: chat/1-file.png, chat/2-file.png"
    );
    assert_eq!(fixture.waiting().await, [""; 0]);
}
