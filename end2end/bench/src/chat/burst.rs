//! Many people write at once, by webhook, and nobody waits for an answer before writing again.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use muster_testkit::{Chat, Client, Mode, Person, Reply, Role, Sent, World, eventually};
use serde_json::Value;

use super::connected::Connected;
use crate::Table;
use crate::figure::{Unit, grouped, percentile};
use crate::model::make_cheap;
use crate::table::markdown;

const PEOPLE: usize = 100;
const WEBHOOKS: usize = 1000;
/// Each has a password hashed.
const JOINING_AT_ONCE: usize = 2;
/// Between counts of the answers. Long, since counting takes from the cores that the server has.
const PAUSE: Duration = Duration::from_millis(500);
const HEADINGS: [&str; 8] =
    ["Bursts", "Webhooks", "Acknowledged, median", "95th pct.", "Slowest", "Deadline", "All answered", "A second"];

const PLATFORMS: [Platform; 4] = [
    Platform { name: "Telegram", mode: Mode::TelegramWebhook, write: Person::say, deadline: "none" },
    Platform { name: "Slack", mode: Mode::SlackEvents, write: Person::say, deadline: "3 s" },
    Platform { name: "WhatsApp", mode: Mode::WhatsApp, write: Person::say, deadline: "median 250 ms" },
    Platform { name: "Discord, `/muster`", mode: Mode::DiscordWebhook, write: Person::command, deadline: "3 s" },
];

struct Platform {
    name: &'static str,
    mode: Mode,
    /// In a way that causes a webhook.
    write: fn(&Person, &str) -> Value,
    /// For the acknowledgement.
    deadline: &'static str,
}

pub(super) async fn measure(binary: &Path, another: Option<NonZeroUsize>, table: &Table) {
    let mut rows = vec![HEADINGS.map(Into::into).into()];
    for webhooks in [WEBHOOKS].into_iter().chain(another.map(NonZeroUsize::get)) {
        let mut muster = Connected::to(PLATFORMS.map(|platform| platform.mode), World::setup(binary)).await;
        muster.serve().await;
        muster.world.model.script(Role::Concierge, |request| Reply::text(echo(request.prompt())));
        make_cheap(&muster.world).await;
        let team = team(&muster.world).await;
        for (platform, chat) in PLATFORMS.iter().zip(&muster.chats) {
            rows.push(platform.burst(&muster.world, chat, &team, webhooks.div_ceil(PEOPLE)).await);
        }
    }
    table.append(markdown(&rows));
}

async fn team(world: &World) -> Vec<Client> {
    let join = async |n| world.teammate(&format!("member{n}"), "MEMBER", &[]).await.client;
    stream::iter(0..PEOPLE).map(join).buffered(JOINING_AT_ONCE).collect().await
}

impl Platform {
    /// Each of the team writes `each` messages. Returns a row of the table.
    async fn burst(&self, world: &World, chat: &Chat, team: &[Client], each: usize) -> Vec<String> {
        let people: Vec<_> =
            stream::iter(team.iter().zip(1..)).then(|(who, user)| who.pair(chat, user)).collect().await;
        chat.await_acknowledged().await;
        let earlier = chat.acknowledgements().len();

        let began = Instant::now();
        for number in 1..=each {
            for person in &people {
                (self.write)(person, &message(person, number));
            }
        }
        let ended = last_arrival(&people, people.len() * each).await;
        chat.await_acknowledged().await;
        let acknowledgements = chat.acknowledgements().split_off(earlier);

        self.check(world, chat, &people, each).await;
        assert_eq!(acknowledgements.len(), people.len() * each, "webhooks that {} had to post", self.name);
        self.row(acknowledgements, ended - began)
    }

    /// Panics unless each message was answered once, in order, and by one call of the model.
    async fn check(&self, world: &World, chat: &Chat, people: &[Person], each: usize) {
        // The answer to one more message comes after any that is still on its way.
        let last = each + 1;
        for person in people {
            (self.write)(person, &message(person, last));
            person.hears(&echo(&message(person, last))).await;
            let heard: Vec<_> = answers(person).map(|sent| sent.text).collect();
            let expected: Vec<_> = (1..=last).map(|n| echo(&message(person, n))).collect();
            assert_eq!(heard, expected, "the answers on {}", self.name);
        }
        assert_eq!(world.model.take_requests().len(), people.len() * last, "model calls for {}", self.name);
        assert_eq!(chat.refusals(), [""; 0], "what {} refused", self.name);
    }

    fn row(&self, mut acknowledgements: Vec<Duration>, answered: Duration) -> Vec<String> {
        acknowledgements.sort_unstable();
        let (count, seconds) = (acknowledgements.len(), answered.as_secs_f64());
        let mut row = vec![self.name.into(), grouped(count)];
        row.extend([50, 95, 100].map(|share| percentile(&acknowledgements, share)));
        row.extend([self.deadline.into(), format!("{seconds:.2} s"), Unit::Rate.show(count as f64 / seconds)]);
        row
    }
}

/// Waits for so many answers, however long they take as long as they keep coming.
async fn last_arrival(people: &[Person], count: usize) -> Instant {
    let mut arrivals = Vec::new();
    while arrivals.len() < count {
        tokio::time::sleep(PAUSE).await;
        let more = || async {
            let now: Vec<_> = people.iter().flat_map(answers).map(|sent| sent.arrived).collect();
            (now.len() > arrivals.len()).then_some(now)
        };
        arrivals = eventually(&format!("answer {} of {count}", arrivals.len() + 1), more).await;
    }
    arrivals.into_iter().max().expect("an answer")
}

/// Leaves out the answer to pairing, and Discord's first responses, which are ephemeral.
fn answers(person: &Person) -> impl Iterator<Item = Sent> {
    person.inbox().into_iter().skip(1).filter(|sent| sent.only_for.is_none())
}

/// No message holds another.
fn message(person: &Person, number: usize) -> String {
    format!("message {number} from person {} today", person.id)
}

fn echo(message: &str) -> String {
    format!("I got {message}")
}
