use axum::http::StatusCode;
use futures::{StreamExt, stream};
use serde_json::{Value, json};

use crate::site::render;

const HOSTILE: &str = "</title></textarea></script><marquee>";

fn board(operation: &str) -> Value {
    match operation {
        "BoardQuery" => {
            let workspace =
                json!({ "id": "1", "slug": "shop", "name": HOSTILE, "state": "ACTIVE", "board": [], "mergeQueue": [] });
            json!({ "workspaceBySlug": workspace })
        }
        "Team" => json!({ "agents": [], "people": { "nodes": [] } }),
        _ => Value::Null,
    }
}

fn nothing(_: &str) -> Value {
    let viewer = json!({ "mayWork": true, "mayApprove": true, "admin": true });
    json!({ "workspaceBySlug": null, "task": null, "artifact": null, "agents": [], "viewer": viewer })
}

#[tokio::test]
async fn a_name_stays_text_in_the_title_the_page_and_the_data() {
    let (status, html) = render("/w/shop", board).await;
    assert_eq!(status, StatusCode::OK);
    assert!(html.contains("<title>&lt;/title>"), "{html}");
    assert!(!html.contains("<marquee>"), "{html}");
}

#[tokio::test]
async fn public_pages_are_plain_forms_that_ask_the_api_nothing() {
    for (path, action) in [("/login?username=%22%3E%3Cmarquee%3E", "/login"), ("/setup?token=abc", "/setup")] {
        let (status, html) = render(path, |operation| panic!("asked for {operation}")).await;
        assert_eq!(status, StatusCode::OK);
        assert!(html.contains(&format!("action=\"{action}\"")), "{html}");
        assert!(!html.contains("disabled") && !html.contains("<marquee>"), "{html}");
    }
}

#[tokio::test]
async fn a_form_that_needs_the_wasm_cannot_be_submitted_without_it() {
    let (_, html) = render("/setup/repository", |_| Value::Null).await;
    let buttons: Vec<_> = html.split("<button").skip(1).filter_map(|rest| rest.split('>').next()).collect();
    assert!(buttons.iter().any(|button| button.contains("type=\"submit\"")), "{html}");
    // The browser opens a popover by itself.
    assert!(
        buttons.iter().all(|button| button.contains("disabled") || button.contains("popovertarget")),
        "{buttons:?}"
    );
}

#[tokio::test]
async fn what_does_not_exist_is_a_404_with_the_navigation() {
    for path in ["/nowhere", "/w/nowhere", "/tasks/404", "/artifacts/404"] {
        let (status, html) = render(path, nothing).await;
        assert_eq!(status, StatusCode::NOT_FOUND, "{path}");
        assert!(html.contains("<nav") && html.contains("There is nothing at this address"), "{html}");
    }
}

#[tokio::test]
async fn a_page_that_cannot_be_read_says_why() {
    let (status, html) = render("/workspaces", |_| Value::Null).await;
    assert_eq!(status, StatusCode::INTERNAL_SERVER_ERROR);
    assert!(html.contains("This could not be loaded.") && html.contains("The database is away."), "{html}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn every_one_of_many_renders_at_once_completes() {
    let renders = stream::iter(0..1000).map(|_| tokio::spawn(render("/w/shop", board))).buffer_unordered(20);
    let is_whole = |html: &str| html.contains("<title>&lt;/title>") && html.contains("No tasks yet");
    let whole = renders.filter(|page| std::future::ready(is_whole(&page.as_ref().unwrap().1)));
    assert_eq!(whole.count().await, 1000);
}
