use muster_testkit::World;
use reqwest::Method;
use reqwest::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use serde_json::{Value, json};

use crate::MUSTER;
use crate::visits::status;

async fn shop() -> World {
    let world = World::start(MUSTER).await;
    world.create_workspace(json!({ "name": "Shop" })).await;
    world
}

async fn save(world: &World, path: &str, text: &str, selection: &str) -> Value {
    let mutation = format!("mutation($input: SaveArtifactInput!) {{ saveArtifact(input: $input) {{ {selection} }} }}");
    world.graphql(&mutation, json!({ "input": { "workspaceId": 1, "path": path, "text": text } })).await
}

#[tokio::test]
async fn no_artifact_is_served_so_that_it_could_run() {
    let world = shop().await;
    let script = "<script>alert(1)</script>";
    for (path, media_type) in
        [("a.html", "text/plain; charset=utf-8"), ("a.svg", "image/svg+xml"), ("a.png", "image/png")]
    {
        let url = save(&world, path, script, "url").await["url"].as_str().unwrap().to_owned();
        assert_eq!(status(world.get(&url)).await, 401);
        let served = world.owner().http(Method::GET, &url).send().await.unwrap();
        let header = |name| served.headers()[name].to_str().unwrap();
        assert_eq!([header(CONTENT_TYPE), header(X_CONTENT_TYPE_OPTIONS)], [media_type, "nosniff"]);
        assert!(header(CONTENT_SECURITY_POLICY).starts_with("sandbox; default-src 'none'"));
        assert_eq!(served.text().await.unwrap(), script);
    }
    for path in ["a.html", "a.md", "a.csv", "a.json", "a.txt"] {
        let html = save(&world, path, script, "at { view { html } }").await["at"]["view"]["html"].to_string();
        assert!(html.contains("&lt;") && !html.contains("<script"), "{html}");
    }
}

#[tokio::test]
async fn a_download_keeps_its_name_as_text() {
    let world = shop().await;
    let url = save(&world, "q1/Bericht \"ü\";.txt", "", "url").await["url"].as_str().unwrap().to_owned();
    let served = world.owner().http(Method::GET, &format!("{url}?download")).send().await.unwrap();
    assert_eq!(served.headers()[CONTENT_DISPOSITION], "attachment; filename*=UTF-8''Bericht%20%22%C3%BC%22%3B%2Etxt");
}

#[tokio::test]
async fn versions_are_compared_and_json_is_shown_as_it_was_meant() {
    let world = shop().await;
    save(&world, "list.txt", "tea\nmilk\n", "id").await;
    let diff =
        save(&world, "list.txt", "tea\nbread", "at { diff { lines { kind text } } }").await["at"]["diff"]["lines"]
            .take();
    let lines = [("HUNK", "@@ -1,2 +1,2 @@"), ("CONTEXT", "tea"), ("REMOVED", "milk"), ("ADDED", "bread")];
    assert_eq!(diff, json!(lines.map(|(kind, text)| json!({ "kind": kind, "text": text }))));

    let view =
        async |text: &str| save(&world, "a.json", text, "at { view { html notice } }").await["at"]["view"].take();
    let html = view(r#"{"id":12345678901234567890123,"price":1.50}"#).await["html"].to_string();
    assert!(
        html.contains("12345678901234567890123") && html.contains("1.50") && html.matches("line").count() == 4,
        "{html}"
    );
    assert!(view("{,}").await["notice"].as_str().unwrap().starts_with("This is not valid JSON"));
    // Laid out, this would take billions of spaces.
    assert!(view(&("[".repeat(100_000) + &"]".repeat(100_000))).await["html"].as_str().unwrap().len() < 1_000_000);
}
