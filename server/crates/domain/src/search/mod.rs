//! One search through all that a person may see.

mod words;

pub use words::fold;
pub(crate) use words::{Index, Words, tagged};

use crate::artifacts::{self, ArtifactFilter};
use crate::tasks::{self, Task, TaskFilter};
use crate::{Actor, Db, PageRequest, Result, Right, TaskId, agents, comments, workspaces};

/// So many of the newest matches are ranked. All of them could be every task there is.
const RANKED: i32 = 50;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub kind: HitKind,
    pub title: String,
    /// Plain text around the match, or a word on what it is.
    pub detail: String,
    /// The page that shows it.
    pub path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitKind {
    Workspace,
    Task,
    Comment,
    Artifact,
    Agent,
}

/// Up to `each` of each kind. What has the words in its name comes before what only mentions them, and then the newest.
pub async fn search(db: &Db, actor: &Actor, text: &str, each: usize) -> Result<Vec<Hit>> {
    actor.require(Right::View)?;
    let Some(words) = Words::new(Some(text))? else { return Ok(Vec::new()) };
    let (page, search) = (PageRequest::first(RANKED), Some(text.to_owned()));
    let task_filter = TaskFilter { search: search.clone(), ..Default::default() };
    let artifact_filter = ArtifactFilter { search, ..Default::default() };
    let (numbered, tasks, comments, artifacts, workspaces, agents) = tokio::try_join!(
        async { tasks::find(db, actor, text.parse().unwrap_or(TaskId(0))).await },
        tasks::list(db, actor, &task_filter, &page),
        comments::search(db, actor, &words, each),
        artifacts::list(db, actor, &artifact_filter, &page),
        workspaces::all(db, actor),
        agents::list(db, actor),
    )?;
    let commented = tasks::by_ids(db, &comments.iter().map(|comment| comment.task_id).collect::<Vec<_>>()).await?;

    let hit =
        |kind, title: &str, text: &str, path| Hit { kind, title: title.into(), detail: words.excerpt(text), path };
    let on_task = |kind, task: &Task, text: &str| hit(kind, &task.label(), text, format!("/tasks/{}", task.id));
    let others = tasks.items.iter().filter(|task| numbered.as_ref() != Some(task));
    let kinds: [Vec<Hit>; 5] = [
        (workspaces.iter().filter(|one| words.all_in(&format!("{} {}", one.name, one.description))))
            .map(|one| hit(HitKind::Workspace, &one.name, &one.description, format!("/w/{}", one.slug)))
            .collect(),
        others.map(|task| on_task(HitKind::Task, task, &task.description)).collect(),
        (artifacts.items.iter())
            .map(|one| hit(HitKind::Artifact, &one.path, &one.preview, format!("/artifacts/{}", one.id)))
            .collect(),
        (agents
            .iter()
            .filter(|one| words.all_in(&format!("{} {} {}", one.name, one.role_name, one.capabilities.join(" ")))))
        .map(|one| hit(HitKind::Agent, &one.name, &one.role_name, "/agents".into()))
        .collect(),
        (comments.iter())
            .filter_map(|one| {
                Some(on_task(HitKind::Comment, commented.iter().find(|task| task.id == one.task_id)?, &one.text))
            })
            .collect(),
    ];
    let only_mentions = |hit: &Hit| hit.kind == HitKind::Comment || !words.all_in(&hit.title);
    let mut hits = Vec::new();
    for mut of_kind in kinds {
        of_kind.sort_by_cached_key(only_mentions);
        hits.extend(of_kind.into_iter().take(each));
    }
    hits.sort_by_cached_key(only_mentions);
    Ok(numbered.iter().map(|task| on_task(HitKind::Task, task, &task.description)).chain(hits).collect())
}
