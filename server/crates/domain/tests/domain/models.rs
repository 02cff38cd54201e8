use std::sync::Arc;

use muster_domain::models::{Endpoint, ModelChoice, ModelProbe, Models, Provider};
use muster_domain::{Error, Result};
use secrecy::ExposeSecret;

use crate::fixture::Fixture;

struct RefusesWrongKey;

#[async_trait::async_trait]
impl ModelProbe for RefusesWrongKey {
    async fn probe(&self, endpoint: &Endpoint) -> Result<(), String> {
        if key(endpoint) == Some("wrong") { Err("The key was refused.".into()) } else { Ok(()) }
    }
}

fn key(endpoint: &Endpoint) -> Option<&str> {
    endpoint.key.as_ref().map(ExposeSecret::expose_secret)
}

fn models(fixture: &Fixture, variables: &'static [(&str, &str)]) -> Result<Models> {
    let read = |name: &str| variables.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned());
    Models::new(fixture.store.clone(), Arc::new(RefusesWrongKey), Arc::new(read))
}

fn choice(base_url: &str, key: Option<&str>) -> ModelChoice {
    ModelChoice {
        provider: Provider::OpenAi,
        name: "small".into(),
        base_url: Some(base_url.into()),
        key: key.map(Into::into),
    }
}

#[tokio::test]
async fn a_choice_is_kept_only_if_the_model_answers_and_its_key_is_sealed() {
    let fixture = Fixture::new().await;
    let models = models(&fixture, &[]).unwrap();
    assert!(models.set(&fixture.owner, choice("", Some("wrong"))).await.is_err());
    assert!(models.current().await.unwrap_err().to_string().starts_with("No model is set."));

    assert!(models.set(&fixture.owner, choice("", Some(" canary\n"))).await.unwrap().has_key);
    assert_eq!(key(&models.current().await.unwrap()), Some("canary"));
    let sealed = fixture.texts("SELECT sealed_key FROM models").await.remove(0);
    assert!(!sealed.contains("canary") && !sealed.contains(&hex::encode("canary")));
}

#[tokio::test]
async fn a_key_never_goes_to_another_server_than_it_was_given_for() {
    let fixture = Fixture::new().await;
    let models = models(&fixture, &[("OPENAI_API_KEY", "from-variable"), ("ANTHROPIC_API_KEY", "not-chosen")]).unwrap();
    let key_after = async |choice| {
        models.set(&fixture.owner, choice).await.unwrap();
        key(&models.current().await.unwrap()).map(str::to_owned)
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
    let settings = set.settings(&fixture.owner).await.unwrap().unwrap();
    assert_eq!((&*settings.name, &*settings.base_url, settings.locked), ("vendor/big", "https://one.example/v1", true));
    assert!(matches!(set.set(&fixture.owner, choice("", None)).await, Err(Error::Conflict(_))));

    let error = models(&fixture, &[("MUSTER_MODEL", "big")]).err().unwrap();
    assert_eq!(error.to_string(), "MUSTER_MODEL must be anthropic/ID or openai/ID, not \"big\".");
}
