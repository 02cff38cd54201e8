use std::io::Read;

use flate2::read::GzDecoder;
use muster_testkit::World;
use reqwest::header::{ACCEPT_ENCODING, CONTENT_ENCODING};

use crate::MUSTER;

#[tokio::test]
async fn an_asset_comes_in_the_encoding_that_the_client_prefers() {
    let world = World::start(MUSTER).await;
    let page = world.get("/login").send().await.unwrap().text().await.unwrap();
    let stylesheet = page.split('"').find(|part| part.ends_with(".css")).unwrap();
    let fetch = async |accepted| {
        let response = world.get(stylesheet).header(ACCEPT_ENCODING, accepted).send().await.unwrap();
        let encoding = response.headers().get(CONTENT_ENCODING).map(|value| value.to_str().unwrap().to_owned());
        (encoding, response.bytes().await.unwrap())
    };

    for (accepted, expected) in [
        ("gzip, deflate, br, zstd", Some("br")),
        ("gzip, deflate", Some("gzip")),
        ("br;q=0.5, GZIP ; q=0.8", Some("gzip")),
        ("*", Some("br")),
        ("*, br;q=0", Some("gzip")),
        ("gzip;q=0", None),
        ("identity, not-gzip", None),
        ("", None),
    ] {
        assert_eq!(fetch(accepted).await.0.as_deref(), expected, "{accepted}");
    }

    let mut unpacked = Vec::new();
    GzDecoder::new(&fetch("gzip").await.1[..]).read_to_end(&mut unpacked).unwrap();
    assert!(unpacked.starts_with(b"@layer") && unpacked == fetch("").await.1);
}
