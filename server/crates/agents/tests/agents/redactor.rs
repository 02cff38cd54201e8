use muster_agents::Redactor;
use muster_domain::tool_servers::{Address, Endpoint};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn redactor(secrets: &[impl AsRef<str>]) -> Redactor {
    let secrets = secrets.iter().map(|secret| ("KEY".into(), secret.as_ref().into())).collect();
    Redactor::of(&Endpoint {
        address: Address::Url("https://book.example/mcp?key=a-made-up-key-in-the-url".into()),
        secrets,
    })
}

#[test]
fn a_secret_is_hidden_in_the_forms_that_servers_repeat_it_in() {
    for (secret, said, kept) in [
        ("Bearer made-up-token", "No Bearer for made-up-token.", "No Bearer for [hidden]."),
        ("Basic bWU6bWFkZS11cA==", "me/made-up", "me/[hidden]"),
        ("postgres://me:made%2Fup@db.example/shop", "db.example refused made/up", "db.example refused [hidden]"),
        ("made \"up\"", r#"{"key":"made \"up\""} ?key=made%20%22up%22"#, r#"{"key":"[hidden]"} ?key=[hidden]"#),
        ("first line\nsecond line", "> second line", "> [hidden]"),
        ("made-up", "bWFkZS11cA== made\0-up", "[hidden]== [hidden]"),
        ("true", "true at /mcp?key=a-made-up-key-in-the-url", "true at /mcp?key=[hidden]"),
    ] {
        assert_eq!(redactor(&[secret]).text(said), kept);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_secret_is_left_however_they_overlap(
        secrets in prop::collection::vec("[aé]{6,9}", 1..4),
        between in "[aé ]{0,12}",
    ) {
        let clean = redactor(&secrets).text(&format!("<{between}{}{between}>", secrets.join(&between)));
        prop_assert!(secrets.iter().all(|secret| !clean.contains(secret)), "{clean}");
        prop_assert!(clean.starts_with('<') && clean.ends_with('>'));
    }
}
