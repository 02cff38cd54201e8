use std::sync::Arc;

use muster_domain::models::{self, Endpoint, ModelChoice, ModelProbe, Models, Provider, Slot};
use muster_domain::runs::Usage;
use muster_domain::{AgentId, Error, Result, agents, money};
use secrecy::ExposeSecret;

use crate::fixture::{Fixture, write_with};

const CODER: AgentId = AgentId(3);

struct RefusesWrongKey;

#[async_trait::async_trait]
impl ModelProbe for RefusesWrongKey {
    async fn probe(&self, endpoint: &Endpoint) -> Result<Usage, String> {
        if key(endpoint) == Some("wrong") {
            Err("The key was refused.".into())
        } else {
            Ok(Usage { input: 1000, output: 100, ..Usage::default() })
        }
    }
}

fn key(endpoint: &Endpoint) -> Option<&str> {
    endpoint.key.as_ref().map(ExposeSecret::expose_secret)
}

fn models(fixture: &Fixture, variables: &'static [(&str, &str)]) -> Result<Models> {
    let read = |name: &str| variables.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned());
    Models::new(fixture.store.clone(), Arc::new(RefusesWrongKey), Arc::new(read))
}

async fn first(models: &Models) -> Endpoint {
    models.route(CODER).await.unwrap().remove(0).endpoint
}

fn choice(base_url: &str, key: Option<&str>) -> ModelChoice {
    ModelChoice {
        revision: None,
        provider: Provider::OpenAi,
        name: "small".into(),
        base_url: Some(base_url.into()),
        key: key.map(Into::into),
        context_window: None,
    }
}

#[tokio::test]
async fn a_choice_is_kept_only_if_the_model_answers_and_its_key_is_sealed() {
    let fixture = Fixture::new().await;
    let models = models(&fixture, &[]).unwrap();
    assert!(models.save(&fixture.owner, Slot::Default, choice("", Some("wrong"))).await.is_err());
    assert!(!models.is_set().await.unwrap());

    assert!(models.save(&fixture.owner, Slot::Default, choice("", Some(" canary\n"))).await.unwrap().has_key);
    assert_eq!(key(&first(&models).await), Some("canary"));
    let sealed = fixture.texts("SELECT sealed_key FROM models").await.remove(0);
    assert!(!sealed.contains("canary") && !sealed.contains(&hex::encode("canary")));
}

#[tokio::test]
async fn a_key_never_goes_to_another_server_than_it_was_given_for() {
    let fixture = Fixture::new().await;
    let models = models(&fixture, &[("OPENAI_API_KEY", "from-variable"), ("ANTHROPIC_API_KEY", "not-chosen")]).unwrap();
    let key_after = async |choice| {
        models.save(&fixture.owner, Slot::Default, choice).await.unwrap();
        key(&first(&models).await).map(str::to_owned)
    };
    assert_eq!(key_after(choice("", Some("typed"))).await.unwrap(), "from-variable");
    assert_eq!(key_after(choice("https://one.example/v1", Some("typed"))).await.unwrap(), "typed");
    assert_eq!(key_after(choice("https://one.example/v1/", None)).await.unwrap(), "typed");
    assert_eq!(key_after(choice("https://two.example/v1", None)).await, None);
}

#[tokio::test]
async fn variables_win_and_lock_the_setting() {
    let fixture = Fixture::new().await;
    let set =
        models(&fixture, &[("MUSTER_MODEL", "OpenAI/vendor/big"), ("OPENAI_BASE_URL", "https://one.example/v1/")])
            .unwrap();
    let settings = set.list(&fixture.owner).await.unwrap().remove(0);
    assert_eq!((&*settings.name, &*settings.base_url, settings.locked), ("vendor/big", "https://one.example/v1", true));
    assert!(matches!(set.save(&fixture.owner, Slot::Default, choice("", None)).await, Err(Error::Conflict(_))));

    let error = models(&fixture, &[("MUSTER_MODEL", "big")]).err().unwrap();
    assert_eq!(error.to_string(), "MUSTER_MODEL must be anthropic/ID or openai/ID, not \"big\".");
}

#[tokio::test]
async fn an_agents_model_goes_before_its_roles_and_the_default_and_the_fallbacks_follow() {
    let fixture = Fixture::new().await;
    let (all, owner) =
        (models(&fixture, &[("OPENAI_BASE_URL", "https://elsewhere.example/v1")]).unwrap(), &fixture.owner);
    let add = async |name: &str| {
        all.save(owner, Slot::New, ModelChoice { name: name.into(), ..choice("https://one.example/v1", None) })
            .await
            .unwrap()
            .id
    };
    let (a, b, c) = (add("a").await, add("b").await, add("c").await);
    let route =
        async || all.route(CODER).await.unwrap().into_iter().map(|model| model.endpoint.name).collect::<String>();
    assert_eq!(first(&all).await.base_url, "https://one.example/v1", "a model on a server of its own stays there");

    let fallbacks = vec![c, b, a];
    write_with!(fixture.store, [owner], |tx| models::set_fallbacks(tx, owner, &fallbacks)).unwrap();
    assert_eq!(route().await, "acb");
    write_with!(fixture.store, [owner], |tx| models::set_for_role(tx, owner, "coder", Some(b))).unwrap();
    assert_eq!(route().await, "bca");
    write_with!(fixture.store, [owner], |tx| agents::set_model(tx, owner, CODER, Some(c))).unwrap();
    assert_eq!(route().await, "cba");

    write_with!(fixture.store, [owner], |tx| models::remove(tx, owner, c)).unwrap();
    assert!(matches!(write_with!(fixture.store, [owner], |tx| models::remove(tx, owner, a)), Err(Error::Conflict(_))));
    assert_eq!(route().await, "ba");
}

#[tokio::test]
async fn the_test_of_a_model_counts_in_what_was_spent() {
    let fixture = Fixture::new().await;
    let models = models(&fixture, &[("MUSTER_MODEL", "anthropic/claude-haiku-4-5")]).unwrap();
    models.test(&fixture.owner, None).await.unwrap();
    let report = money::report(fixture.db(), &fixture.owner).await.unwrap();
    assert_eq!((report.today.calls, report.today.tokens, report.today.cost), (1, 1100, money::Dollars(1500)));
    assert_eq!((report.models[0].1, report.agents[0].1), (report.month, report.month));
}
