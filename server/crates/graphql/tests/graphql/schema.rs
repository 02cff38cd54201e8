use std::{env, fs};

#[test]
fn the_committed_schema_is_the_one_that_is_served() {
    let (path, served) = (concat!(env!("CARGO_MANIFEST_DIR"), "/schema.graphql"), muster_graphql::sdl());
    if env::var_os("UPDATE_SCHEMA").is_some_and(|value| value == "1") {
        fs::write(path, &served).unwrap();
    }
    let current = fs::read_to_string(path).unwrap() == served;
    assert!(current, "schema.graphql is out of date: run this test again with UPDATE_SCHEMA=1");
}
