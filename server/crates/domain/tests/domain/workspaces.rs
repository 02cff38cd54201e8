use muster_domain::workspaces::{self, NewWorkspace, Workspace, WorkspaceChanges};
use muster_domain::{Error, Result};
use secrecy::ExposeSecret;

use crate::fixture::{Fixture, Repositories, for_coder, write_with};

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
    assert_eq!(saved.remote(&fixture.store).unwrap().unwrap().source.expose_secret(), whole);
    let address = workspaces::Address { repo_url: shown.into(), credential: None };
    assert_eq!(
        workspaces::inspect(&fixture.store, &Repositories, &fixture.owner, address).await.unwrap().branch,
        whole
    );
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

#[tokio::test]
async fn a_token_is_sealed_stays_through_other_changes_and_never_goes_to_another_address() {
    let fixture = Fixture::new().await;
    let token = |workspace: &Workspace| {
        workspace.remote(&fixture.store).unwrap().unwrap().credential.map(|token| token.expose_secret().to_owned())
    };
    let with_token = WorkspaceChanges { credential: Some(" canary\n".into()), ..WorkspaceChanges::default() };
    assert!(!format!("{:?}", fixture.change(&fixture.shop, with_token).await.unwrap()).contains("canary"));

    let other_branch =
        WorkspaceChanges { target_branch: Some("refs/heads/trunk".into()), ..WorkspaceChanges::default() };
    let kept = fixture.change(&fixture.shop, other_branch).await.unwrap();
    assert_eq!((token(&kept).as_deref(), kept.target_branch.as_deref()), (Some("canary"), Some("trunk")));

    fixture.execute("UPDATE workspaces SET repo_url = 'https://git.example/gone.git'").await;
    let without = WorkspaceChanges { credential: Some("".into()), ..WorkspaceChanges::default() };
    assert!(!fixture.change(&fixture.shop, without).await.unwrap().has_credential(), "also if it is then out of reach");
    fixture.execute("UPDATE workspaces SET sealed_credential = 'for the old address'").await;

    let elsewhere =
        WorkspaceChanges { repo_url: Some("https://github.example/acme/shop".into()), ..WorkspaceChanges::default() };
    let moved = fixture.change(&fixture.shop, elsewhere).await.unwrap();
    assert_eq!((token(&moved), moved.target_branch, moved.github_repo.as_deref()), (None, None, Some("acme/shop")));
}

#[tokio::test]
async fn a_commit_message_is_filled_in_once_and_a_wrong_style_is_refused() {
    let fixture = Fixture::new().await;
    let (owner, shop) = (&fixture.owner, fixture.shop.id);
    let set = async |author: &str, message: &str| {
        let style =
            workspaces::CommitStyle { author: Some(author.into()), message: message.into(), ..Default::default() };
        write_with!(fixture.store, [owner], |tx| workspaces::set_commit_style(tx, owner, shop, style, None))
    };
    let style =
        set(" Shop Bot <bot@example.com> ", "feat: {title} (#{number})\r\n\r\n{summary}").await.unwrap().commit_style;
    let task = fixture.task(fixture.create(for_coder("Print {agent}")).await).await;
    let coder = muster_domain::agents::of_task(fixture.db(), &task).await.unwrap();
    let person = muster_domain::people::get(fixture.db(), owner.person()).await.unwrap();
    assert_eq!(
        style.message_for(&task, &coder, &person, "Uses {title}."),
        "feat: Print {agent} (#1)\n\nUses {title}.\n\nCo-authored-by: owner <owner@muster.invalid>\nMuster-Task: 1\n"
    );
    assert!(style.message_for(&task, &coder, &person, "This Fixes:  #7 like #8.").contains("Fixes:  (#7) like #8."));
    assert!(style.message_for(&task, &coder, &person, "Closes GH-7").contains("Closes (GH-7)"));
    let task = fixture.task(fixture.create(for_coder("Fix #7 and fix C# builds")).await).await;
    assert!(style.message_for(&task, &coder, &person, "").starts_with("feat: Fix (#7) and fix C# builds (#2)\n"));
    assert_eq!(style.author_for(&coder), ("Shop Bot".into(), "bot@example.com".into()));
    assert!(matches!(set("Shop Bot", "").await, Err(Error::Invalid { field: "author", .. })));
    assert!(matches!(set("", "{titel}").await, Err(Error::Invalid { field: "message", .. })));
}
