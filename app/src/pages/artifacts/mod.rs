//! `/artifacts`: the files and documents that agents and people share.

mod content;
mod edit;
mod file;
mod kind;
mod shelf;
mod upload;
mod versions;
mod viewer;

use cynic::{Id, Operation, QueryFragment};
use icondata_lu::{LuFiles, LuSearchX};
use leptos::prelude::*;

use self::kind::ArtifactKind;
pub(crate) use self::viewer::ArtifactPage;
pub(super) use self::{
    shelf::{Filter, Shelf},
    upload::{Destination, UploadButton},
};
use crate::{
    api::{Query, WorkspaceNames, schema},
    components::{Empty, FilterBar, Filters, Page, Right, Rights},
    live::Change,
};

const FILTERS: &[&str] = &["q", "workspace", "kind", "tag", "owner"];

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Places {
    #[arguments(first: 200)]
    workspaces: WorkspaceNames,
    viewer: Rights,
}

#[component]
pub(crate) fn ArtifactsPage() -> impl IntoView {
    let filters = Filters::new();
    let places = Query::new(|| Operation::<Places>::query(()), Change::concerns_no_task);
    let shelf = Shelf::new(Memo::new(move |_| read(filters)));
    places.view(move |data| {
        let workspaces = Memo::new(move |_| {
            data.get().workspaces.nodes.into_iter().map(|each| (each.id.into_inner(), each.name)).collect::<Vec<_>>()
        });
        let to =
            Destination::Workspace { choices: workspaces, likely: Signal::derive(move || filters.get("workspace")) };
        let may_upload = move || data.read().viewer.has(Right::Work) && !workspaces.read().is_empty();
        let action =
            view! { <Show when=may_upload><UploadButton label="Upload" class="primary" to=to.clone() /></Show> };
        let kinds = ArtifactKind::ALL.map(|kind| (kind.key(), kind.label().into()));
        view! {
            <Page title="Artifacts" class="artifacts" action=action.into_any()>
                <FilterBar filters names=FILTERS>
                    {filters.text("q", "Search")}
                    {move || filters.choice("workspace", "Workspace", workspaces.get())}
                    {filters.choice("kind", "Type", kinds.into())}
                    {filters.text("tag", "Tag")}
                    {filters.text("owner", "Owner")}
                </FilterBar>
                {shelf.view(Some(Callback::new(move |()| nothing(filters))))}
            </Page>
        }
    })
}

fn read(filters: Filters) -> Filter {
    let kind = filters.get("kind");
    Filter {
        workspace: filters.get("workspace").map(Id::new),
        kind: ArtifactKind::ALL.into_iter().find(|known| Some(known.key()) == kind),
        tag: filters.get("tag"),
        owner: filters.get("owner"),
        search: filters.get("q"),
        ..Filter::default()
    }
}

fn nothing(filters: Filters) -> AnyView {
    let (icon, title, text) = match filters.any_of(FILTERS) {
        true => (LuSearchX, "No artifact matches", "Change the filters, or clear them."),
        false => (
            LuFiles,
            "No artifacts yet",
            "Reports, data and pictures that agents save or people upload appear here, with all of their versions.",
        ),
    };
    view! { <Empty icon title><p>{text}</p></Empty> }.into_any()
}
