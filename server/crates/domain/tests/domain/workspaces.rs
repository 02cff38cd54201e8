use muster_domain::workspaces::{self, NewWorkspace, Workspace, WorkspaceChanges};
use muster_domain::{Error, Result};
use secrecy::ExposeSecret;

use crate::fixture::{Fixture, Repositories, for_coder};

impl Fixture {
    async fn workspace(&self, name: &str, repo_url: &str) -> Result<Workspace> {
        let new = NewWorkspace { name: name.into(), repo_url: Some(repo_url.into()), ..NewWorkspace::default() };
        workspaces::create(&self.store, &Repositories, &self.owner, new).await
    }

    async fn change(&self, workspace: &Workspace, changes: WorkspaceChanges) -> Result<Workspace> {
        workspaces::update(&self.store, &Repositories, &self.owner, workspace.id, changes).await
    }
}

#[tokio::test]
async fn every_name_gets_a_slug_of_its_own() {
    let fixture = Fixture::new().await;
    for (name, slug) in [("shop", "shop-2"), ("Café Ünö!", "cafe-uno"), ("1", "workspace-1"), ("???", "workspace")] {
        assert_eq!(fixture.workspace(name, "").await.unwrap().slug, slug);
    }
}

#[tokio::test]
async fn a_workspace_is_found_by_slug_name_or_id_and_a_miss_lists_the_choices() {
    let fixture = Fixture::new().await;
    let site = fixture.workspace("Web Site", "").await.unwrap();
    for name in ["web-site", " web SITE ", "WEB-SITE", &site.id.to_string()] {
        assert_eq!(workspaces::named(fixture.db(), &fixture.owner, name).await.unwrap().id, site.id);
    }
    let miss = workspaces::named(fixture.db(), &fixture.owner, "store").await.unwrap_err();
    assert_eq!(miss.to_string(), "There is no such workspace. Choose from shop, web-site.");
}

#[tokio::test]
async fn a_repository_that_cannot_be_reached_is_refused() {
    let error = Fixture::new().await.workspace("Lost", "https://git.example/gone.git").await.unwrap_err();
    assert!(matches!(error, Error::Invalid { field: "repoUrl", .. }), "{error:?}");
}

#[tokio::test]
async fn credentials_in_a_url_are_sealed_and_outlast_a_form_that_never_saw_them() {
    let fixture = Fixture::new().await;
    let (whole, shown) = ("https://canary@git.example/private.git", "https://git.example/private.git");
    let private = fixture.workspace("Private", whole).await.unwrap();
    assert_eq!(private.repo_url.as_deref(), Some(shown));
    assert!(!format!("{private:?}").contains("canary"));

    let form = WorkspaceChanges { repo_url: Some(shown.into()), ..WorkspaceChanges::default() };
    let saved = fixture.change(&private, form).await.unwrap();
    assert_eq!(saved.source(&fixture.store).unwrap().unwrap().expose_secret(), whole);
    assert_eq!(workspaces::inspect(&fixture.store, &Repositories, &fixture.owner, shown).await.unwrap().branch, whole);
}

#[tokio::test]
async fn the_repository_stays_while_tasks_are_under_way_but_the_check_can_change() {
    let fixture = Fixture::new().await;
    fixture.create(for_coder("Work")).await;
    let elsewhere =
        WorkspaceChanges { repo_url: Some("https://git.example/other.git".into()), ..WorkspaceChanges::default() };
    assert!(matches!(fixture.change(&fixture.shop, elsewhere).await, Err(Error::Invalid { field: "repoUrl", .. })));
    let unchecked = WorkspaceChanges { check_command: Some(String::new()), ..WorkspaceChanges::default() };
    let changed = fixture.change(&fixture.shop, unchecked).await.unwrap();
    assert_eq!((changed.name.as_str(), changed.check_command), ("Shop", None));
}
