//! Creating a workspace, and changing what it is about.

use chrono::Utc;
use sea_orm::ActiveModelTrait;
use sea_orm::ActiveValue::Set;
use secrecy::{ExposeSecret, SecretString};

use super::record::ActiveModel;
use super::repository::{Address, REPO_URL};
use super::{
    CHECK_COMMAND, CommitStyle, Pipeline, RepositoryProbe, SETUP_COMMAND, Workspace, WorkspaceState, by_slug, change,
    get,
};
use crate::events::{self, About};
use crate::idempotency::{self, IdempotencyKey};
use crate::input::{self, Field, if_given};
use crate::{Actor, Db, Error, Json, Result, Right, Store, Tx, WorkspaceId, approvals, tasks};

const NAME: Field = Field { name: "name", label: "name", max_chars: 100 };
const DESCRIPTION: Field = Field { name: "description", label: "description", max_chars: 10_000 };
const GITHUB_REPO: Field = Field { name: "githubRepo", label: "GitHub repository", max_chars: 200 };
const TARGET_BRANCH: &str = "targetBranch";

#[derive(Clone, Debug, Default)]
pub struct NewWorkspace {
    pub name: String,
    pub description: Option<String>,
    pub repo_url: Option<String>,
    /// A token for an https URL, or a private key for an ssh one.
    pub credential: Option<SecretString>,
    pub target_branch: Option<String>,
    /// Needed only where the URL does not tell.
    pub github_repo: Option<String>,
    pub setup_command: Option<String>,
    pub check_command: Option<String>,
    /// The id of a pipeline preset.
    pub preset: Option<String>,
    pub idempotency_key: Option<IdempotencyKey>,
}

/// `None` leaves a field as it is, and blank text clears it. Another repository clears what was about the old one.
#[derive(Clone, Debug, Default)]
pub struct WorkspaceChanges {
    pub name: Option<String>,
    pub description: Option<String>,
    pub repo_url: Option<String>,
    pub credential: Option<SecretString>,
    pub target_branch: Option<String>,
    pub github_repo: Option<String>,
    pub setup_command: Option<String>,
    pub check_command: Option<String>,
    pub second_person: Option<bool>,
    pub revision: Option<String>,
}

pub async fn create(store: &Store, probe: &dyn RepositoryProbe, actor: &Actor, new: NewWorkspace) -> Result<Workspace> {
    actor.require(Right::Administer)?;
    let name = NAME.line(&new.name)?;
    let github_repo = github_repo(probe, new.github_repo.as_deref(), new.repo_url.as_deref())?;
    let target_branch = input::branch(TARGET_BRANCH, new.target_branch.as_deref())?;
    let address = Address { repo_url: new.repo_url.unwrap_or_default(), credential: new.credential };
    let row = ActiveModel {
        name: Set(name),
        description: Set(DESCRIPTION.optional(new.description.as_deref())?.unwrap_or_default()),
        setup_command: Set(SETUP_COMMAND.optional(new.setup_command.as_deref())?),
        check_command: Set(CHECK_COMMAND.optional(new.check_command.as_deref())?),
        pipeline: Set(Json(Pipeline::preset(new.preset.as_deref())?.checked(github_repo.as_deref())?)),
        commit_style: Set(Json(CommitStyle::default())),
        github_repo: Set(github_repo),
        state: Set(WorkspaceState::Active),
        second_person: Set(false),
        created_at: Set(Utc::now()),
        ..Default::default()
    };
    let (row, actor) = (address.reach(store, probe, None, target_branch, row).await?, actor.clone());
    let create =
        async move |tx: Tx| idempotency::once(&tx, &actor, new.idempotency_key, insert(&tx, &actor, row)).await;
    store.write(create).await
}

async fn insert(tx: &Tx, actor: &Actor, row: ActiveModel) -> Result<Workspace> {
    let workspace = ActiveModel { slug: Set(free_slug(tx, row.name.as_ref()).await?), ..row }.insert(tx.db()).await?;
    let summary = format!("created the workspace {}", workspace.name);
    events::record(tx, About::Workspace(workspace.id), "workspace.created", actor, summary).await.map(|()| workspace)
}

pub async fn update(
    store: &Store,
    probe: &dyn RepositoryProbe,
    actor: &Actor,
    id: WorkspaceId,
    changes: WorkspaceChanges,
) -> Result<Workspace> {
    actor.require(Right::Administer)?;
    let old = get(store.db(), id).await?;
    let read = old.revision();
    read.admit(changes.revision.as_deref(), "this workspace")?;
    let mut row = ActiveModel {
        id: Set(id),
        name: if_given(changes.name, |name| NAME.line(&name))?,
        description: if_given(changes.description, |text| DESCRIPTION.or_empty(&text))?,
        setup_command: if_given(changes.setup_command, |command| SETUP_COMMAND.optional(Some(&command)))?,
        check_command: if_given(changes.check_command, |command| CHECK_COMMAND.optional(Some(&command)))?,
        second_person: if_given(changes.second_person, Ok)?,
        ..Default::default()
    };
    let old_url = old.repo_url.clone().unwrap_or_default();
    let address =
        Address { repo_url: changes.repo_url.unwrap_or_else(|| old_url.clone()), credential: changes.credential };
    let moves = address.shown() != old_url;
    let kept = |value: &Option<String>| value.clone().filter(|_| !moves);

    let github_repo =
        github_repo(probe, changes.github_repo.or(kept(&old.github_repo)).as_deref(), Some(&address.repo_url))?;
    old.pipeline.0.clone().checked(github_repo.as_deref())?;
    row.github_repo = Set(github_repo);

    let target_branch = input::branch(TARGET_BRANCH, changes.target_branch.or(kept(&old.target_branch)).as_deref())?;
    let is_same_place = address.repo_url.trim() == old_url && target_branch == old.target_branch;
    if is_same_place && address.credential.as_ref().is_some_and(|given| given.expose_secret().trim().is_empty()) {
        // One that has leaked must go, even if the repository is then out of reach.
        row.sealed_credential = Set(None);
    } else if !is_same_place || address.credential.is_some() {
        row = address.reach(store, probe, Some(&old), target_branch, row).await?;
    }
    let actor = actor.clone();
    let save = async move |tx: Tx| {
        // Reaching the repository takes a while, and the row rests on what was read before.
        get(&tx, id).await?.revision().admit(Some(&read.to_string()), "this workspace")?;
        // Their work and their approvals are about the old repository.
        if moves && !tasks::under_way(&tx, id).await?.is_empty() {
            let message = "Tasks are under way in this workspace. Finish or cancel them to change its repository.";
            return Err(Error::invalid(REPO_URL.name, message));
        }
        let what = match changes.second_person.filter(|&wanted| wanted != old.second_person) {
            Some(true) => "the rules, to require a second person in",
            Some(false) => "the rules, to require no second person in",
            None => "the workspace",
        };
        let workspace = change(&tx, &actor, row, what).await?;
        approvals::ask_again(&tx).await.map(|()| workspace)
    };
    store.write(save).await
}

/// As it was given, which may be as a URL, or else as the repository's own URL tells.
fn github_repo(probe: &dyn RepositoryProbe, given: Option<&str>, repo_url: Option<&str>) -> Result<Option<String>> {
    let Some(given) = GITHUB_REPO.optional(given)? else {
        return Ok(repo_url.and_then(|url| probe.locate_on_github(url.trim())));
    };
    let name = probe.locate_on_github(&given).unwrap_or(given);
    let plain = |part: &str| {
        !part.trim_matches('.').is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    match name.split_once('/') {
        Some((owner, repo)) if plain(owner) && plain(repo) => Ok(Some(name)),
        _ => Err(Error::invalid(GITHUB_REPO.name, "Write the GitHub repository as owner/name.")),
    }
}

/// A slug is never just a number, which could be taken for another workspace's id.
async fn free_slug(db: &Db, name: &str) -> Result<String> {
    let mut stem = slug::slugify(name);
    if stem.chars().all(|c| c.is_ascii_digit()) {
        stem = slug::slugify(format!("workspace {stem}"));
    }
    let (mut slug, mut count) = (stem.clone(), 1);
    while by_slug(db, &slug).await?.is_some() {
        count += 1;
        slug = format!("{stem}-{count}");
    }
    Ok(slug)
}
