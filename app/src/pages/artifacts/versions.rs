//! An artifact's versions, newest first.

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;

use super::kind::size;
use crate::{
    api::{PageInfo, PageOf, PageOfFields, Query, schema},
    clock::Time,
    components::{Ago, More},
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "PageOf")]
struct ArtifactVersions {
    #[arguments(id: $id)]
    artifact: Option<Artifact>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(variables = "PageOf")]
struct Artifact {
    #[arguments(first: 10, after: $after)]
    versions: ArtifactVersionConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ArtifactVersionConnection {
    nodes: Vec<ArtifactVersion>,
    page_info: PageInfo,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ArtifactVersion {
    number: i32,
    size: i32,
    author: String,
    created_at: Time,
}

#[derive(Clone, Copy)]
pub(super) struct Versions {
    artifact: Memo<Id>,
    query: Query<ArtifactVersions>,
}

impl Versions {
    pub(super) fn new(artifact: Memo<Id>) -> Self {
        Self::page(artifact, None)
    }

    /// `shown` is the number of the version that is open.
    pub(super) fn view(self, shown: Memo<Option<i32>>) -> AnyView {
        self.query.view(move |data| {
            let versions = move || data.get().artifact.map(|artifact| artifact.versions);
            let row = move |version| row(&self.artifact.read(), version, shown.get());
            let after = Signal::derive(move || versions()?.page_info.next());
            view! {
                {move || versions().into_iter().flat_map(|page| page.nodes).map(row).collect::<Vec<_>>()}
                <More after label="Show earlier" page=move |after| Self::page(self.artifact, Some(after)).view(shown) />
            }
        })
    }

    fn page(artifact: Memo<Id>, after: Option<Memo<String>>) -> Self {
        let operation = move || Operation::query(PageOf { id: artifact.get(), after: after.map(|after| after.get()) });
        Self { artifact, query: Query::new(operation, |change| change.is_about("artifact")) }
    }
}

pub(super) fn address(artifact: &Id, version: i32, since: Option<i32>) -> String {
    let since = since.map(|since| format!("&since={since}")).unwrap_or_default();
    format!("/artifacts/{}?version={version}{since}", artifact.inner())
}

fn row(artifact: &Id, version: ArtifactVersion, shown: Option<i32>) -> AnyView {
    let ArtifactVersion { number, author, created_at, .. } = version;
    view! {
        <a class="row" href=address(artifact, number, None) aria-current=(shown == Some(number)).then_some("true")>
            <div class="grow">
                <p class="title">{format!("Version {number}")}</p>
                <p class="meta"><span>{author}</span> <Ago time=created_at /></p>
            </div>
            <span class="muted">{size(version.size)}</span>
        </a>
    }
    .into_any()
}
