use muster_domain::search::{self, HitKind, fold};
use muster_domain::tasks::{self, NewTask, TaskChanges, TaskFilter};
use muster_domain::{PageRequest, Standing, comments};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::fixture::{Fixture, titled, write_with};

impl Fixture {
    async fn found_by(&self, search: &str) -> Vec<String> {
        let filter = TaskFilter { search: Some(search.into()), ..Default::default() };
        let found = tasks::list(self.db(), &self.owner, &filter, &PageRequest::first(200)).await.unwrap().items;
        assert_eq!(tasks::count(self.db(), &self.owner, &filter).await.unwrap(), found.len() as i64);
        found.into_iter().map(|task| task.title).collect()
    }
}

#[tokio::test]
async fn text_is_found_in_any_script_and_case_with_punctuation_as_typed() {
    let fixture = Fixture::new().await;
    let cases: [(&str, &[&str]); 10] = [
        ("Исправить КОРЗИНУ", &["корзину", "ИСПРАВ"]),
        ("Straße sperren", &["STRASSE", "straẞe"]),
        ("ΟΔΟΣ κλειστή", &["οδος", "οδοσ", "ΚΛΕΙΣΤΗ"]),
        ("修复购物车的错误", &["购物车", "错误", "修"]),
        ("Café İstanbul", &["cafe", "CAFE\u{301}", "istanbul"]),
        ("Port C++ to C#", &["c++", "C#"]),
        ("Say \"hi\" OR (bye)*", &["\"hi\"", "or (bye)*", "\"", "(bye"]),
        ("Give 100% to snake_case!", &["100%", "%", "e_c", "!"]),
        ("Mend src/cart.rs", &["src/cart.rs", "cart.rs mend"]),
        ("إصلاح السلة 🛒", &["السلة", "🛒"]),
    ];
    for (title, _) in cases {
        fixture.create(titled(title)).await;
    }
    for (title, searches) in cases {
        for search in searches {
            assert_eq!(fixture.found_by(search).await, [title], "{search}");
        }
    }
    for nothing in ["cart_rs", "c+++", "NEAR(a b)", "folded:x", "mend корзину", "a\0b"] {
        assert_eq!(fixture.found_by(nothing).await, [""; 0], "{nothing}");
    }
}

#[tokio::test]
async fn the_index_agrees_with_reading_every_task() {
    let (fixture, mut runner) = (Fixture::new().await, TestRunner::deterministic());
    let mut draw = |pattern: &'static str| pattern.new_tree(&mut runner).unwrap().current();
    let mut titles = Vec::new();
    for _ in 0..60 {
        titles.insert(
            0,
            fixture.task(fixture.create(titled(&draw("[aBßé_%\"!東][aBßé_%\"!東 ]{3,14}"))).await).await.title,
        );
    }
    for _ in 0..150 {
        let search = draw("[Abse_%\"!東]{1,4}( [Abse_%\"!東]{1,3})?");
        let has_all = |title: &&String| fold(&search).split(' ').all(|word| fold(title).contains(word));
        assert_eq!(fixture.found_by(&search).await, Vec::from_iter(titles.iter().filter(has_all).cloned()), "{search}");
    }
}

#[tokio::test]
async fn an_edited_task_is_found_by_its_new_words_only() {
    let fixture = Fixture::new().await;
    let id = fixture.create(NewTask { description: Some("About walnuts".into()), ..titled("Stock") }).await;
    let changes = TaskChanges {
        description: Some("About almonds".into()),
        labels: Some(vec!["Pantry".into()]),
        ..Default::default()
    };
    fixture.edit(&fixture.owner, id, changes).await.unwrap();
    assert_eq!((fixture.found_by("walnut").await.len(), fixture.found_by("almond pantry").await.len()), (0, 1));
}

#[tokio::test]
async fn names_come_before_mentions_and_other_workspaces_not_at_all() {
    let fixture = Fixture::new().await;
    let (owner, ben) = (&fixture.owner, fixture.person("ben", Standing::Viewer).await);
    let named = fixture.create(titled("Teapot")).await;
    let long = format!("{}the teapot leaks", "word ".repeat(100));
    fixture.create(NewTask { description: Some(long), ..titled("Newer") }).await;
    let hidden = fixture.create_in(fixture.other_workspace("Teapot lab").await, titled("Teapot secret")).await;
    for task in [named, hidden] {
        write_with!(fixture.store, [owner], |tx| comments::add(tx, owner, task, "A blue TEAPOT")).unwrap();
    }

    let hits = search::search(fixture.db(), &ben, "teapot", 8).await.unwrap();

    let hits: Vec<_> = hits.iter().map(|hit| (hit.kind, hit.title.as_str(), hit.detail.as_str())).collect();
    let mention = (HitKind::Task, "#2 Newer", "…word word word word the teapot leaks");
    assert_eq!(hits, [(HitKind::Task, "#1 Teapot", ""), mention, (HitKind::Comment, "#1 Teapot", "A blue TEAPOT")]);
    assert_eq!(search::search(fixture.db(), &ben, &format!("#{hidden}"), 8).await.unwrap(), []);
    assert_eq!(search::search(fixture.db(), owner, &format!("#{hidden}"), 8).await.unwrap()[0].path, "/tasks/3");
}
