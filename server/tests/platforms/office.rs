use muster_testkit::world::Setup;
use muster_testkit::{Chat, Hold, Mode, Person, Reply, Repo, Role, Sent, Workspace, World};
use serde_json::{Value, json};

pub(crate) const GREETING: &str = "greeting.txt";
const LONG_CODE_LINES: usize = 130;

/// A server on one platform, whose owner has paired as Ana and whose concierge says "Re:" and what it was told.
pub(crate) struct Office {
    pub world: World,
    pub chat: Chat,
    pub ana: Person,
    /// Holds the answer to whatever starts with "slowly".
    pub slow: Hold,
}

pub(crate) fn setup() -> Setup {
    World::setup(env!("CARGO_BIN_EXE_muster")).without_telegram()
}

impl Office {
    pub(crate) async fn open(mode: Mode) -> Self {
        Self::with(setup(), &mode.start().await).await
    }

    pub(crate) async fn with(setup: Setup, chat: &Chat) -> Self {
        let world = setup.chat(chat).start().await;
        let office = Self { ana: world.owner().pair(chat, 7).await, world, chat: chat.clone(), slow: Hold::new() };
        let slow = office.slow.clone();
        office.world.model.script(Role::Concierge, move |request| {
            let reply = Reply::text(format!("Re: {}", request.prompt()));
            if request.prompt().starts_with("slowly") { reply.held(&slow) } else { reply }
        });
        office
    }

    /// A workspace whose coder writes a welcome.
    pub(crate) async fn shop(&self) -> (Workspace, Repo) {
        let repo = Repo::remote(&[(GREETING, "Hello.\n")]);
        self.world.model.play(Role::Coder, [Reply::write(GREETING, "Welcome!\n"), Reply::text("Made it warmer.")]);
        (self.world.workspace("shop", &repo, Some("true")).await, repo)
    }

    /// A member, who may ask for work but not approve it.
    pub(crate) async fn ben(&self, workspaces: &[&Workspace]) -> Person {
        self.world.teammate("ben", "MEMBER", workspaces).await.client.pair(&self.chat, 8).await
    }

    pub(crate) fn concierge_says(&self, text: &str) {
        self.world.model.play(Role::Concierge, [Reply::text(text)]);
    }

    /// What the concierge has been asked to answer, in order.
    pub(crate) fn prompts(&self) -> Vec<String> {
        self.world.model.requests(Role::Concierge).iter().map(|request| request.prompt().into()).collect()
    }

    pub(crate) async fn read(&self, query: &str) -> Value {
        self.world.graphql(&format!("{{ {query} }}"), json!({})).await
    }

    /// Every event has been acknowledged, and neither the platform nor the model has had to refuse anything.
    pub(crate) async fn close(self) {
        self.chat.await_acknowledged().await;
        assert_eq!([self.chat.refusals(), self.world.model.refusals()].concat(), [""; 0]);
    }
}

/// What the bot has said in a conversation since a message.
pub(crate) fn since(person: &Person, last: &Sent) -> Vec<Sent> {
    person.inbox().into_iter().filter(|sent| sent.id > last.id).collect()
}

pub(crate) fn texts(messages: &[Sent]) -> Vec<&str> {
    messages.iter().map(|sent| sent.text.as_str()).collect()
}

/// Once this returns, all that was queued for the conversation has gone out, and Muster knows the messages' ids.
pub(crate) async fn round_trip(person: &Person) -> Sent {
    let before = person.inbox().last().map_or(0, |sent| sent.id);
    person.say("approve 999999");
    person.hears_where("a refusal", |sent| sent.id > before && sent.text.contains("999999")).await
}

/// Over 9,000 characters, of which over 5,000 are one code block.
pub(crate) fn long_text() -> String {
    let prose = |word| (0..55).map(|line| format!("{word} {line} says a < b & ü 🦀 in prose.\n\n")).collect::<String>();
    format!("{}```rust\n{}```\n\n{}The end.", prose("Before"), code(LONG_CODE_LINES), prose("After"))
}

pub(crate) fn code(lines: usize) -> String {
    (0..lines).map(|line| format!("    let _x{line} = *a * b_c[{line}] < &d; // *ü*\n")).collect()
}

/// The platform has taken each part, so each fits. Here: nothing is lost, and the code is code in every part.
pub(crate) fn assert_hold_the_long_text(parts: &[Sent]) {
    let ink = |text: &str| text.split_whitespace().collect::<String>();
    let (read, written) = (texts(parts).concat(), long_text().replace("```rust", "").replace("```", ""));
    assert!(parts.len() > 1 && ink(&read).contains(&ink(&written)), "{parts:#?}");
    assert_hold_code(parts, LONG_CODE_LINES);
}

pub(crate) fn assert_hold_code(parts: &[Sent], lines: usize) {
    let shown = parts.iter().flat_map(|part| &part.code).flat_map(|block| block.lines());
    let shown = shown.filter(|line| !line.contains("END"));
    assert_eq!(Vec::from_iter(shown), Vec::from_iter(code(lines).lines()));
}
