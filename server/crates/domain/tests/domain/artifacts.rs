use muster_domain::artifacts::{self, Artifact, ArtifactFilter, Kind, MAX_BYTES, Upload, versions};
use muster_domain::{Actor, Error, PageRequest, Result, Standing};

use crate::fixture::{Fixture, write_with};

fn file(path: &str, bytes: &[u8]) -> Upload {
    Upload { path: path.into(), bytes: bytes.into(), ..Upload::default() }
}

impl Fixture {
    async fn save(&self, actor: &Actor, upload: Upload) -> Result<Artifact> {
        let shop = self.shop.id;
        write_with!(self.store, [actor], |tx| artifacts::save(tx, actor, shop, upload))
    }

    async fn paths(&self, filter: ArtifactFilter) -> Vec<String> {
        let found = artifacts::list(self.db(), &self.owner, &filter, &PageRequest::default()).await.unwrap();
        found.items.into_iter().map(|artifact| artifact.path).collect()
    }
}

#[tokio::test]
async fn each_change_is_a_version_that_stays_and_none_is_saved_over_an_unseen_one() {
    let fixture = Fixture::new().await;
    let owner = &fixture.owner;
    let first = fixture
        .save(owner, Upload { tags: Some(vec!["Q1".into()]), ..file("/notes\\./plan.md", b"one") })
        .await
        .unwrap();
    assert_eq!(fixture.save(owner, file("notes/plan.md", b"one")).await.unwrap().version, 1);
    let second = fixture.save(owner, Upload { after: Some(1), ..file("notes/plan.md", b"two") }).await.unwrap();
    assert_eq!((second.id, second.version, second.tags.0), (first.id, 2, vec!["q1".to_owned()]));
    for stale in [0, 1] {
        let late = Upload { after: Some(stale), ..file("notes/plan.md", b"three") };
        assert!(matches!(fixture.save(owner, late).await, Err(Error::Conflict(_))));
    }
    let kept = versions::find(fixture.db(), first.id, 1).await.unwrap().unwrap();
    assert_eq!(versions::bytes(fixture.db(), &kept).await.unwrap(), b"one");
}

#[tokio::test]
async fn a_file_is_known_by_its_ending_and_no_text_is_served_as_a_page() {
    let fixture = Fixture::new().await;
    let utf16 = b"\xff\xfea\0;\0b\0";
    let cases: [(&str, &[u8], Kind, &str); 7] = [
        ("a.CSV", utf16, Kind::Csv, "text/csv"),
        ("page.html", b"<script>", Kind::Code, "text/plain"),
        ("run.js", b"alert(1)", Kind::Code, "text/plain"),
        ("hidden.html", b"\0<script>", Kind::Binary, "application/octet-stream"),
        ("logo.svg", b"<svg/>", Kind::Image, "image/svg+xml"),
        ("README", b"", Kind::Text, "text/plain"),
        ("data.json", b"\xef\xbb\xbf{}", Kind::Json, "application/json"),
    ];
    for (path, bytes, kind, media_type) in cases {
        let saved = fixture.save(&fixture.owner, file(path, bytes)).await.unwrap();
        assert_eq!((saved.kind, saved.kind.media_type(path)), (kind, media_type), "{path}");
    }
    assert_eq!(artifacts::text(utf16), "a;b");
}

#[tokio::test]
async fn a_bad_path_or_too_many_bytes_are_refused() {
    let fixture = Fixture::new().await;
    for path in ["", "/", "../up.txt"] {
        assert!(matches!(
            fixture.save(&fixture.owner, file(path, b"x")).await,
            Err(Error::Invalid { field: "path", .. })
        ));
    }
    assert!(matches!(
        fixture.save(&fixture.owner, file("big", &vec![0; MAX_BYTES + 1])).await,
        Err(Error::Limit { .. })
    ));
}

#[tokio::test]
async fn artifacts_are_found_by_text_tag_and_owner_until_their_owner_removes_them() {
    let fixture = Fixture::new().await;
    let (ben, eve) = (&fixture.person("ben", Standing::Member).await, &fixture.person("eve", Standing::Approver).await);
    let id =
        fixture.save(ben, Upload { tags: Some(vec!["sales".into()]), ..file("a.txt", b"Walnuts") }).await.unwrap().id;
    fixture.save(eve, Upload { tags: Some(vec!["presales".into()]), ..file("b.txt", b"Sales") }).await.unwrap();
    let walnuts = ArtifactFilter { search: Some("WALNUT".into()), ..Default::default() };
    let by_tag = ArtifactFilter { tag: Some("Sales".into()), ..Default::default() };
    for filter in [walnuts.clone(), by_tag, ArtifactFilter { owner: Some("Ben".into()), ..Default::default() }] {
        assert_eq!(fixture.paths(filter).await, ["a.txt"]);
    }

    assert!(matches!(write_with!(fixture.store, [eve], |tx| artifacts::remove(tx, eve, id)), Err(Error::Forbidden(_))));
    write_with!(fixture.store, [ben], |tx| artifacts::remove(tx, ben, id)).unwrap();
    assert_eq!(fixture.paths(walnuts).await, [""; 0]);
}
