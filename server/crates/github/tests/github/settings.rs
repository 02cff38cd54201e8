use muster_domain::github::GitHub;
use secrecy::ExposeSecret;

use crate::client;

#[test]
fn a_repository_on_github_com_is_located_by_each_kind_of_url() {
    let client = client(&[]).unwrap();
    for url in [
        "https://github.com/acme/my.shop",
        "https://github.com/acme/my.shop.git",
        "https://www.GitHub.com:443/acme/my.shop/",
        "https://someone@github.com/acme/my.shop.git/",
        "ssh://git@GitHub.com/acme/my.shop.git",
        "ssh://git@ssh.github.com:443/acme/my.shop.git",
        "git@github.com:acme/my.shop.git",
        "github.com:/acme/my.shop",
    ] {
        assert_eq!(client.locate(url).as_deref(), Some("acme/my.shop"), "{url}");
    }
}

#[test]
fn nothing_is_located_where_the_token_would_not_be_safe() {
    let client = client(&[]).unwrap();
    for url in [
        "http://github.com/acme/shop",
        "git://github.com/acme/shop",
        "https://github.com:8443/acme/shop",
        "https://github.com.example/acme/shop",
        "https://github.com@git.example/acme/shop",
        "https://github.com\\@git.example/../acme/shop",
        "https://github.com/acme/shop?@git.example",
        "https://github.com/acme",
        "https://github.com/acme/shop/pull/1",
        "git@git.example:acme/shop.git",
        "file://github.com/acme/shop",
        "./github.com:acme/shop",
        "",
    ] {
        assert_eq!(client.locate(url), None, "{url}");
    }
}

#[test]
fn an_enterprise_host_follows_from_its_api_and_takes_the_place_of_github_com() {
    for (api, host) in [("https://git.example/api/v3", "git.example"), ("https://api.acme.ghe.com", "acme.ghe.com")] {
        let client = client(&[("GITHUB_API_URL", api)]).unwrap();
        assert_eq!(client.locate(&format!("https://{host}/acme/shop.git")).as_deref(), Some("acme/shop"));
        assert_eq!(client.locate(&format!("git@{host}:acme/shop.git")).as_deref(), Some("acme/shop"));
        assert_eq!(client.locate("https://github.com/acme/shop"), None);
    }
}

#[test]
fn a_token_is_trimmed_and_an_empty_one_is_none() {
    let token = |value| client(&[("GITHUB_TOKEN", value)]).unwrap().token();
    assert_eq!(token(" ghs_1_a.b-c\n").unwrap().expose_secret(), "ghs_1_a.b-c");
    assert!(token(" ").is_none());
}

#[test]
fn a_bad_variable_is_named_and_not_quoted() {
    for (name, value) in [
        ("GITHUB_TOKEN", "Bearer hush"),
        ("GITHUB_API_URL", "hush.example/api/v3"),
        ("GITHUB_API_URL", "https://me:hush@git.example"),
    ] {
        let error = client(&[(name, value)]).err().unwrap().to_string();
        assert!(error.starts_with(name) && !error.contains("hush"), "{error}");
    }
}
