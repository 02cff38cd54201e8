use std::collections::HashSet;
use std::sync::Mutex;

use muster_domain::agents::roles;
use muster_domain::tool_servers::{
    self, Access, Definition, Endpoint, SecretChoice, ServerChoice, ServerTool, ToolServer, ToolServerProbe,
};
use muster_domain::{Error, PageRequest, Result, ToolServerId, events};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use crate::fixture::{Fixture, write_with};

/// Lists these tools, and keeps the secrets that it was last given.
struct Listing(Vec<Definition>, Mutex<Vec<String>>);

#[async_trait::async_trait]
impl ToolServerProbe for Listing {
    async fn list_tools(&self, endpoint: &Endpoint) -> Result<Vec<Definition>, String> {
        *self.1.lock().unwrap() = endpoint.secrets.iter().map(|(_, value)| value.expose_secret().into()).collect();
        Ok(self.0.clone())
    }

    fn hang_up(&self, _: ToolServerId) {}
}

fn listing(tools: impl IntoIterator<Item = Definition>) -> Listing {
    Listing(tools.into_iter().collect(), Mutex::default())
}

fn tool(name: &str, schema: Value) -> Definition {
    Definition { name: name.into(), description: String::new(), parameters: schema.as_object().unwrap().clone() }
}

fn plain(name: &str) -> Definition {
    tool(name, json!({}))
}

fn at(url: &str, id: Option<ToolServerId>) -> ServerChoice {
    let (name, url) = ("book".into(), Some(url.into()));
    ServerChoice { id, name, command: None, url, secrets: None, timeout_seconds: None, revision: None }
}

fn with_secret(choice: ServerChoice, name: &str, value: &str) -> ServerChoice {
    ServerChoice { secrets: Some(vec![SecretChoice { name: name.into(), value: Some(value.into()) }]), ..choice }
}

fn trusted(tool: &ServerTool) -> Access {
    Access {
        tool: tool.id,
        roles: Some(vec!["Coder".into()]),
        safe: Some(true),
        revision: Some(tool.revision().to_string()),
    }
}

impl Fixture {
    async fn save_server(&self, probe: &Listing, choice: ServerChoice) -> Result<ToolServer> {
        tool_servers::save(&self.store, probe, &self.owner, choice).await
    }

    async fn connect(&self, tools: impl IntoIterator<Item = Definition>) -> (ToolServer, Vec<ServerTool>) {
        let server = self.save_server(&listing(tools), at("https://book.example/mcp", None)).await.unwrap();
        let tools = tool_servers::tools_of(self.store.db(), &[server.id]).await.unwrap();
        (server, tools)
    }

    async fn set_access(&self, changes: Vec<Access>) -> Result<Vec<ServerTool>> {
        let owner = &self.owner;
        write_with!(self.store, [owner], |tx| tool_servers::set_access(tx, owner, changes))
    }

    /// Each with whether it is safe.
    async fn tools_of_coder(&self) -> Vec<(String, bool)> {
        let coder = roles::named(self.store.db(), "coder").await.unwrap();
        let tools = tool_servers::granted_to(self.store.db(), coder.id).await.unwrap();
        tools.into_iter().map(|tool| (tool.definition.0.name, tool.safe)).collect()
    }
}

#[tokio::test]
async fn a_changed_tool_loses_its_safe_mark_and_a_missing_one_gets_its_grants_back() {
    let fixture = Fixture::new().await;
    let (server, tools) = fixture.connect(["a", "b"].map(plain)).await;
    fixture.set_access(tools.iter().map(trusted).collect()).await.unwrap();
    let changed = tool("a", json!({ "required": ["to"] }));

    tool_servers::refresh(&fixture.store, &listing([changed.clone()]), &fixture.owner, server.id).await.unwrap();
    assert_eq!(fixture.tools_of_coder().await, [("a".into(), false)]);
    assert!(
        matches!(fixture.set_access(vec![trusted(&tools[0])]).await, Err(Error::Conflict(_))),
        "it was read before"
    );

    let both = listing([changed, plain("b"), plain("new")]);
    tool_servers::note_tools(&fixture.store, &server, both.0.clone()).await.unwrap();
    assert_eq!(fixture.tools_of_coder().await, [("a".into(), false), ("b".into(), true)]);

    fixture.save_server(&both, at("https://book.example/other", Some(server.id))).await.unwrap();
    assert_eq!(fixture.tools_of_coder().await, [("a".into(), false), ("b".into(), false)]);

    tool_servers::remove(&fixture.store, &both, &fixture.owner, server.id).await.unwrap();
    assert_eq!(fixture.tools_of_coder().await, []);
    let log = events::audit_log(fixture.store.db(), &fixture.owner, &PageRequest::default()).await.unwrap();
    let kinds: HashSet<_> = log.items.iter().filter_map(|event| event.kind.strip_prefix("tool_server.")).collect();
    assert_eq!(kinds, ["saved", "granted", "marked", "tools_changed", "removed"].into());
}

#[tokio::test]
async fn a_stored_secret_stays_for_its_host_and_goes_to_no_other() {
    let (fixture, probe) = (Fixture::new().await, listing([]));
    let first = with_secret(at("https://book.example/mcp", None), "X-Key", " made-up-key\n");
    let id = Some(fixture.save_server(&probe, first).await.unwrap().id);
    for same_host in [at("https://book.example/v2", id), with_secret(at("https://book.example/v3", id), "X-Key", "")] {
        fixture.save_server(&probe, same_host).await.unwrap();
        assert_eq!(*probe.1.lock().unwrap(), ["made-up-key"]);
    }
    for elsewhere in ["https://other.example/mcp", "http://book.example/mcp"] {
        let refusal = fixture.save_server(&probe, at(elsewhere, id)).await.unwrap_err();
        assert_eq!(refusal.to_string(), "X-Key was given for another host. Enter it again, or remove it.");
    }
}

#[tokio::test]
async fn a_wrong_setting_is_refused_with_the_field_at_fault() {
    let (fixture, probe) = (Fixture::new().await, listing([]));
    let (taken, _) = fixture.connect([]).await;
    let at = |url| ServerChoice { name: "other".into(), ..at(url, None) };
    let good = || at("https://book.example");
    for (choice, at_fault) in [
        (ServerChoice { name: "BOOK".into(), ..good() }, "name"),
        (ServerChoice { name: "my__book".into(), ..good() }, "name"),
        (ServerChoice { id: Some(taken.id), ..good() }, "name"),
        (ServerChoice { command: Some("book".into()), ..good() }, "command"),
        (ServerChoice { timeout_seconds: Some(0), ..good() }, "timeoutSeconds"),
        (at("book.example"), "url"),
        (at("https://me:password@book.example"), "url"),
        (with_secret(good(), "X Key", "key"), "secrets"),
        (with_secret(good(), "X-Key", "one\ntwo"), "secrets"),
        (with_secret(good(), "X-Key", ""), "secrets"),
    ] {
        let refusal = fixture.save_server(&probe, choice).await.unwrap_err();
        assert!(matches!(refusal, Error::Invalid { field, .. } if field == at_fault), "{refusal}");
    }
}

#[tokio::test]
async fn unusable_tools_are_left_out_and_a_role_gets_no_more_than_a_model_takes() {
    let fixture = Fixture::new().await;
    let odd = [plain("two\nlines"), plain("0"), tool("vast", json!({ "title": "x".repeat(100_000) }))];
    let (server, tools) = fixture.connect((0..65).map(|number| plain(&number.to_string())).chain(odd)).await;
    assert!(server.problem.unwrap().ends_with(r#": "two\nlines", "0", "vast""#));
    assert!(matches!(fixture.set_access(tools.iter().map(trusted).collect()).await, Err(Error::Limit { .. })));
    assert_eq!(fixture.tools_of_coder().await, []);
    assert_eq!(fixture.set_access(tools[1..].iter().map(trusted).collect()).await.unwrap().len(), 64);
}

#[tokio::test]
async fn a_model_is_given_a_plain_object_as_the_schema() {
    let either =
        json!({ "$schema": "draft", "oneOf": [{ "properties": { "id": {} } }, { "properties": { "url": {} } }] });
    let (_, tools) = Fixture::new().await.connect([tool("get", either)]).await;
    assert_eq!(tools[0].spec().parameters, json!({ "type": "object", "properties": { "id": {}, "url": {} } }));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_two_tools_get_names_that_differ_and_that_model_apis_take(
        server in "[a-z-]{1,24}",
        start in "[a-z]{0,70}",
        ends in prop::collection::hash_set("[a._ /é]{1,3}", 2),
    ) {
        let names: HashSet<_> = ends.iter().map(|end| plain(&format!("{start}{end}")).offered_as(&server)).collect();
        prop_assert_eq!(names.len(), 2);
        for name in names {
            prop_assert!(name.len() <= 64 && ServerTool::goes_by(&name));
            prop_assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)));
        }
    }
}
