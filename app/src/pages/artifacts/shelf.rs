//! A grid of artifacts, the newest first.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::kind::{ArtifactKind, size};
use crate::{
    api::{PageInfo, Query, schema},
    clock::Time,
    components::{Ago, Icon, More, chips, each},
};

#[derive(QueryVariables, Clone, Default, PartialEq)]
pub(crate) struct Filter {
    pub(super) workspace: Option<Id>,
    pub(super) task: Option<Id>,
    pub(super) kind: Option<ArtifactKind>,
    pub(super) tag: Option<String>,
    pub(super) owner: Option<String>,
    pub(super) search: Option<String>,
    pub(super) after: Option<String>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "Filter")]
struct Artifacts {
    #[arguments(workspaceId: $workspace, taskId: $task, kind: $kind, tag: $tag, owner: $owner, search: $search, first: 24, after: $after)]
    artifacts: ArtifactConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ArtifactConnection {
    nodes: Vec<Artifact>,
    page_info: PageInfo,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Artifact {
    id: Id,
    path: String,
    kind: ArtifactKind,
    size: i32,
    version: i32,
    owner: String,
    tags: Vec<String>,
    preview: String,
    url: String,
    updated_at: Time,
}

#[derive(Clone, Copy)]
pub(crate) struct Shelf {
    filter: Memo<Filter>,
    query: Query<Artifacts>,
}

impl Filter {
    pub(crate) fn of_task(task: Id) -> Self {
        Self { task: Some(task), ..Self::default() }
    }
}

impl Shelf {
    pub(crate) fn new(filter: Memo<Filter>) -> Self {
        Self::page(filter, None)
    }

    /// `empty` stands in while there is none.
    pub(crate) fn view(self, empty: Option<Callback<(), AnyView>>) -> AnyView {
        view! { <div class="shelf">{self.tiles(empty)}</div> }.into_any()
    }

    fn page(filter: Memo<Filter>, after: Option<Memo<String>>) -> Self {
        let operation = move || Operation::query(Filter { after: after.map(|after| after.get()), ..filter.get() });
        Self { filter, query: Query::new(operation, |change| change.is_about("artifact")) }
    }

    fn tiles(self, empty: Option<Callback<(), AnyView>>) -> AnyView {
        self.query.view(move |data| {
            let after = Signal::derive(move || data.read().artifacts.page_info.next());
            let key = |artifact: &Artifact| artifact.id.inner().into();
            view! {
                {each(move || data.get().artifacts.nodes, key, |artifact| move || tile(artifact.get()))}
                {move || empty.filter(|_| data.read().artifacts.nodes.is_empty()).map(|empty| empty.run(()))}
                <More after page=move |after| Self::page(self.filter, Some(after)).tiles(None) />
            }
        })
    }
}

fn tile(artifact: Artifact) -> AnyView {
    let Artifact { id, path, kind, version, owner, tags, preview, url, updated_at, .. } = artifact;
    let glimpse = match kind {
        ArtifactKind::Image => view! { <img src=url alt="" loading="lazy" /> }.into_any(),
        _ if preview.trim().is_empty() => view! { <Icon icon=kind.icon() /> }.into_any(),
        _ => view! { <pre><code>{preview}</code></pre> }.into_any(),
    };
    let versions = if version > 1 { format!(" · {version} versions") } else { String::new() };
    view! {
        <article class="tile">
            <div class="glimpse" aria-hidden="true">{glimpse}</div>
            <div class="caption">
                <h2><a href=format!("/artifacts/{}", id.inner())>{path}</a></h2>
                <p class="meta">{format!("{} · {}{versions}", kind.label(), size(artifact.size))}</p>
                <p class="meta"><span>{owner}</span> <Ago time=updated_at /></p>
                {chips(tags, "labels")}
            </div>
        </article>
    }
    .into_any()
}
