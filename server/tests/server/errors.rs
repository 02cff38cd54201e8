use muster_testkit::World;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::MUSTER;
use crate::visits::{VIEWER, code, status};

#[tokio::test]
async fn without_a_credential_the_answer_is_401_with_a_code() {
    let world = World::start(MUSTER).await;
    let (status, body) = answer(world.post("/graphql").json(&json!({ "query": VIEWER }))).await;
    assert_eq!((status, code(&body)), (401, "UNAUTHENTICATED"));
}

#[tokio::test]
async fn a_malformed_request_gets_an_error_in_json() {
    let world = World::start(MUSTER).await;
    for sent in [&b""[..], b"{ viewer }", br#"{"query": 1}"#, br#"[{"query": "{ viewer { id } }"}]"#, b"\xff\xfe"] {
        let (status, body) = answer(post(&world).body(sent)).await;
        assert_eq!((status, code(&body)), (400, "INVALID"), "{}", String::from_utf8_lossy(sent));
    }
    for query in ["", "{ viewer {", "{ nothing }", "{ task { id } }", r#"{ tasks(first: "x") { totalCount } }"#] {
        assert_eq!(code(&world.response(query, json!({})).await), "INVALID", "{query}");
    }
}

#[tokio::test]
async fn a_body_over_the_limit_is_refused() {
    let world = World::start(MUSTER).await;
    let (status, body) = answer(post(&world).body(" ".repeat((16 << 20) + 1))).await;
    assert_eq!((status, code(&body)), (413, "LIMIT"));

    let mut largest = json!({ "query": VIEWER }).to_string();
    largest += &" ".repeat((16 << 20) - largest.len());
    assert_eq!(answer(post(&world).body(largest)).await.1["data"]["viewer"]["username"], World::USERNAME);
}

#[tokio::test]
async fn get_reads_and_never_writes() {
    let world = World::start(MUSTER).await;
    let get = |parameters: &str| world.owner().http(Method::GET, &format!("/graphql?{parameters}"));
    let both = r#"query=query Read { workspaces { nodes { id } } } mutation Write { createWorkspace(input: {name: "a"}) { id } }"#;

    assert_eq!(status(get("query=mutation { createPairingCode { code } }")).await, 405);
    assert_eq!(status(get(&format!("{both}&operationName=Write"))).await, 405);
    assert_eq!(status(get("")).await, 400);

    let (_, read) = answer(get(&format!("{both}&operationName=Read"))).await;
    assert_eq!(read["data"]["workspaces"]["nodes"], json!([]));
}

#[tokio::test]
async fn a_refusal_has_its_code_and_names_its_field() {
    let world = World::start(MUSTER).await;
    let shop = world.create_workspace(json!({ "name": "shop" })).await;
    let create =
        "mutation($in: ID!, $title: String!) { createTask(input: { workspaceId: $in, title: $title }) { id } }";
    for (workspace, title, expected) in [
        (shop.id.as_str(), " ", json!({ "code": "INVALID", "field": "title" })),
        (shop.id.as_str(), &"x".repeat(501), json!({ "code": "LIMIT", "field": "title" })),
        ("999", "Fine", json!({ "code": "NOT_FOUND" })),
        ("no number", "Fine", json!({ "code": "NOT_FOUND" })),
    ] {
        let response = world.response(create, json!({ "in": workspace, "title": title })).await;
        assert_eq!(response["errors"][0]["extensions"], expected);
    }

    let task = world.create_task(json!({ "workspaceId": shop.id, "title": "Pending" })).await;
    let retry = "mutation($id: ID!) { retryTask(id: $id) { id } }";
    assert_eq!(code(&world.response(retry, json!({ "id": task.id })).await), "CONFLICT");
}

#[tokio::test]
async fn an_id_that_does_not_parse_finds_nothing() {
    let world = World::start(MUSTER).await;
    let shop = world.create_workspace(json!({ "name": "shop" })).await;
    world.create_task(json!({ "workspaceId": shop.id, "title": "Pending" })).await;

    let query = r#"{ task(id: "x") { id } workspace(id: "") { id } tasks(workspaceId: "x") { totalCount } }"#;
    let expected = json!({ "data": { "task": null, "workspace": null, "tasks": { "totalCount": 0 } } });
    assert_eq!(world.response(query, json!({})).await, expected);
}

#[tokio::test]
async fn a_query_that_is_too_deep_or_too_dear_is_refused() {
    let world = World::start(MUSTER).await;
    let chain = |links: usize| {
        format!("{{ task(id: 1) {{ {} id {} }} }}", "pendingApproval { task { ".repeat(links), "} } ".repeat(links))
    };
    let nested_lists = format!("{{ task(id: {}1{}) {{ id }} }}", "[".repeat(100_000), "]".repeat(100_000));
    let boards = "{ workspaces(first: 200) { nodes { board(first: 200) { tasks { nodes { id } } } } } }";
    let in_fragment = "{ workspaces(first: 200) { nodes { ...B } } } \
        fragment B on Workspace { board(first: 200) { tasks { nodes { id } } } }";
    let doubling: String = (0..30).map(|n| format!("fragment F{n} on Query {{ ...F{0} ...F{0} }} ", n + 1)).collect();
    let doubling = format!("{{ ...F0 }} {doubling} fragment F30 on Query {{ __typename }}");

    for query in [&chain(10), &chain(20), &chain(10_000), &nested_lists, boards, in_fragment, &doubling] {
        assert_eq!(code(&world.response(query, json!({})).await), "LIMIT", "{query:.90}");
    }
}

#[tokio::test]
async fn brackets_in_strings_and_comments_are_not_nesting() {
    let world = World::start(MUSTER).await;
    let brackets = "{[".repeat(50);
    for search in [format!(r#""\"{brackets}""#), format!(r#""""a " {brackets}""""#)] {
        let query = format!("# {brackets}\n{{ tasks(search: {search}) {{ totalCount }} }}");
        assert_eq!(world.graphql(&query, json!({})).await["totalCount"], 0);
    }
}

#[tokio::test]
async fn introspection_fits_the_limits() {
    let world = World::start(MUSTER).await;
    let wrapped = format!("{} kind name {}", "kind name ofType { ".repeat(9), "} ".repeat(9));
    let query = format!(
        "{{ __schema {{ types {{ ...FullType }} }} }}
        fragment FullType on __Type {{ name fields {{ name args {{ ...InputValue }} type {{ ...TypeRef }} }} }}
        fragment InputValue on __InputValue {{ name type {{ ...TypeRef }} }}
        fragment TypeRef on __Type {{ {wrapped} }}"
    );
    let schema = world.graphql(&query, json!({})).await;
    assert!(schema["types"].as_array().unwrap().iter().any(|kind| kind["name"] == "Task"));
}

fn post(world: &World) -> RequestBuilder {
    world.owner().http(Method::POST, "/graphql").header(CONTENT_TYPE, "application/json")
}

async fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}
