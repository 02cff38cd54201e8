use std::collections::HashMap;
use std::time::Duration;

use muster_domain::agents::presence::{self, Registration};
use muster_domain::agents::tokens::{self, NewAgentToken};
use muster_domain::artifacts::{self, ArtifactFilter, Upload};
use muster_domain::messages::{self, Draft, Kind, Message, To, inbox, links, threads};
use muster_domain::pipeline::outside;
use muster_domain::tasks::{self, NewTask, Priority, Status, TaskFilter};
use muster_domain::{Actor, PageRequest, WorkspaceId};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use secrecy::ExposeSecret;

use crate::fixture::{Fixture, titled, write_with};

impl Fixture {
    /// On a token of its own.
    async fn outside_agent(&self, workspace: WorkspaceId, name: &str) -> Actor {
        let (owner, new) = (&self.owner, NewAgentToken { name: name.into(), ..NewAgentToken::default() });
        let secret = write_with!(self.store, [owner], |tx| tokens::create(tx, owner, workspace, new)).unwrap();
        let token = &tokens::authenticate(self.db(), secret.expose_secret()).await.unwrap();
        let wanted = Registration { name: name.into(), role: "coder".into(), capabilities: vec!["Rust".into()] };
        write_with!(self.store, [token], |tx| presence::register(tx, token, wanted)).unwrap();
        presence::caller(&self.store, token, None, "send_message").await.unwrap()
    }
}

#[tokio::test]
async fn the_stored_totals_agree_with_the_messages_after_any_mix_of_sending_replying_and_marking() {
    let (fixture, mut random) = (Fixture::new().await, StdRng::seed_from_u64(7));
    let (workspace, mut agents) = (fixture.other_workspace("Talk").await, Vec::new());
    for name in ["one", "two", "three"] {
        agents.push(fixture.outside_agent(workspace, name).await);
    }
    let mut sent: Vec<Message> = Vec::new();
    for _ in 0..150 {
        let actor = if random.random_ratio(1, 4) { &fixture.owner } else { agents.choose(&mut random).unwrap() };
        let earlier = sent.choose(&mut random).map(|message| message.id);
        let to = To::One(agents.choose(&mut random).unwrap().name().into());
        let draft = match random.random_range(0..6) {
            0 => {
                let ids = &earlier.map(|id| vec![id]).filter(|_| random.random_ratio(3, 4));
                write_with!(fixture.store, [actor, ids], |tx| inbox::mark_read(tx, actor, workspace, ids.as_deref()))
                    .unwrap();
                continue;
            }
            1 => Draft { reply_to: earlier, ..Draft::default() },
            2 => Draft { to, subject: Some("RE: Plans".into()), ..Draft::default() },
            3 => Draft { to: To::Role("coder".into()), subject: Some("Plans".into()), ..Draft::default() },
            _ => Draft { to, ..Draft::default() },
        };
        let kind = random.random_bool(0.5).then_some(Kind::Request);
        let priority = *[Priority::Low, Priority::Urgent].choose(&mut random).unwrap();
        let draft = Draft { content: "Hello".into(), kind, priority, ..draft };
        match write_with!(fixture.store, [actor], |tx| messages::send(tx, actor, workspace, draft)) {
            Ok(message) => sent.push(message),
            Err(error) => assert!(error.is_refusal(), "{error}"),
        }
    }

    let (db, owner, all) = (fixture.db(), &fixture.owner, PageRequest::first(200));
    let ids: Vec<_> = sent.iter().map(|message| message.id).collect();
    let (stored, deliveries) = (messages::by_ids(db, &ids).await.unwrap(), inbox::deliveries(db, &ids).await.unwrap());
    assert!(stored.len() > 60 && deliveries.iter().any(|one| one.unread) && deliveries.iter().any(|one| !one.unread));
    for inbox in inbox::list(db, owner, None).await.unwrap() {
        assert_eq!(
            inbox.unread as usize,
            deliveries.iter().filter(|one| one.reader == inbox.reader && one.unread).count()
        );
    }
    for agent in &agents {
        let unread = inbox::unread(&fixture.store, agent, workspace, 200, Duration::ZERO).await.unwrap();
        assert!(unread.is_sorted_by_key(|message| (std::cmp::Reverse(message.priority), message.id)));
    }
    let mut counted = HashMap::new();
    for message in &stored {
        let (length, unanswered) = counted.entry(message.thread_id.unwrap()).or_insert((0, 0));
        (*length, *unanswered) = (*length + 1, *unanswered + i32::from(message.unanswered));
    }
    let listed = threads::list(db, owner, None, false, &all).await.unwrap().items;
    assert_eq!(
        listed.iter().map(|thread| (thread.id, (thread.length, thread.unanswered))).collect::<HashMap<_, _>>(),
        counted
    );
    let waiting = threads::list(db, owner, None, true, &all).await.unwrap().items;
    assert_eq!(waiting.len(), counted.values().filter(|(_, unanswered)| *unanswered > 0).count());
    let links = links::list(db, owner, None).await.unwrap();
    assert_eq!(links.iter().map(|link| link.count as usize).sum::<usize>(), deliveries.len());
}

#[tokio::test]
async fn an_outside_agent_claims_what_is_ready_and_holds_no_worker_until_it_hands_in() {
    let fixture = Fixture::new().await;
    let first = fixture.create(titled("First")).await;
    fixture.create(NewTask { depends_on: vec![first], priority: Priority::Urgent, ..titled("Second") }).await;
    let agent = &fixture.outside_agent(fixture.task(first).await.workspace_id, "maker").await;
    let claim = async || write_with!(fixture.store, [agent], |tx| tasks::claim(tx, agent, None)).unwrap();
    assert_eq!(claim().await.map(|task| (task.id, task.status)), Some((first, Status::InProgress)));
    assert_eq!(claim().await, None);
    let skilled = TaskFilter { capability: Some("rust".into()), ..TaskFilter::default() };
    assert_eq!(tasks::count(fixture.db(), &fixture.owner, &skilled).await.unwrap(), 1);

    let has_worker = async || fixture.jobs().await.iter().any(|job| job.contains("advance_task"));
    assert!(!has_worker().await);
    let change = Some(outside::Change::Branch("refs/heads/mine".into()));
    write_with!(fixture.store, [agent], |tx| outside::hand_in(tx, agent, first, "Done.", change)).unwrap();
    assert!(has_worker().await);
    let handed = outside::handed_in(fixture.db(), first).await.unwrap().unwrap();
    assert_eq!(*handed.change, Some(outside::Change::Branch("mine".into())));
}

#[tokio::test]
async fn only_a_star_and_a_question_mark_are_special_in_a_pattern_for_artifacts() {
    let fixture = Fixture::new().await;
    let (owner, workspace) = (&fixture.owner, fixture.other_workspace("Papers").await);
    for path in ["Notes/100%_done!.md", "notes/100 x done.md", "Übersicht.md"] {
        let upload = Upload { path: path.into(), bytes: path.into(), ..Upload::default() };
        write_with!(fixture.store, [owner], |tx| artifacts::save(tx, owner, workspace, upload)).unwrap();
    }
    for (pattern, found) in [("notes/*", 2), ("*100%_done!*", 1), ("*.m?", 3), ("Übersicht.*", 1), ("notes", 0)] {
        let filter = ArtifactFilter { pattern: Some(pattern.into()), ..ArtifactFilter::default() };
        let page = artifacts::list(fixture.db(), owner, &filter, &PageRequest::default()).await.unwrap();
        assert_eq!(page.items.len(), found, "{pattern}");
    }
}
