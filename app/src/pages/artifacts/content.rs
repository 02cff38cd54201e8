//! What a version holds, or how it differs from an earlier one.

use cynic::{Enum, QueryFragment};
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use super::{
    kind::ArtifactKind,
    versions::address,
    viewer::{Artifact, ViewingFields},
};
use crate::{
    api::schema,
    components::{DiffLine, Empty, Notice, Prose, Tone, plain_lines},
};

/// How many earlier versions are offered to compare with. The address takes any.
const COMPARISONS: usize = 200;

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "ArtifactVersion", variables = "Viewing")]
pub(super) struct Version {
    pub(super) number: i32,
    pub(super) kind: ArtifactKind,
    pub(super) media_type: String,
    pub(super) size: i32,
    pub(super) sha256: String,
    pub(super) url: String,
    #[directives(skip(if: $compared))]
    view: Option<ArtifactView>,
    #[arguments(since: $since)]
    #[directives(include(if: $compared))]
    diff: Option<ArtifactDiff>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ArtifactView {
    html: Option<String>,
    shape: Option<ArtifactShape>,
    notice: Option<String>,
}

#[derive(Enum, Clone, Copy, PartialEq)]
enum ArtifactShape {
    Prose,
    Table,
    Lines,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ArtifactDiff {
    lines: Vec<DiffLine>,
    cut: bool,
}

/// `since` is the version to compare with, if any.
pub(super) fn view(artifact: Memo<Artifact>, since: Memo<Option<i32>>) -> AnyView {
    let (version, path) = (Memo::new(move |_| artifact.read().at.clone()), artifact.read().path.clone());
    let body = move || match version.get() {
        Some(version) => version.body(&path),
        None => note("There is no such version. Choose one from the list."),
    };
    view! { <div class="section">{toolbar(artifact, since)} <section aria-label="Content" class="section">{body}</section></div> }.into_any()
}

fn toolbar(artifact: Memo<Artifact>, since: Memo<Option<i32>>) -> AnyView {
    let id = StoredValue::new(artifact.read().id.clone());
    let shown = Memo::new(move |_| artifact.read().at.as_ref().map(|version| (version.number, version.kind.is_text())));
    let place = move || Some(format!("Version {} of {}", shown.get()?.0, artifact.read().version));
    let navigate = use_navigate();
    let comparison = move || {
        let (number, _) = shown.get().filter(|&(number, is_text)| is_text && number > 1)?;
        let navigate = navigate.clone();
        let compare = move |event| {
            navigate(&address(&id.read_value(), number, event_target_value(&event).parse().ok()), Default::default());
        };
        let option = |earlier: i32| {
            let selected = move || since.get() == Some(earlier);
            view! { <option value=earlier selected=selected prop:selected=selected>{format!("Changes since version {earlier}")}</option> }
        };
        Some(view! {
            <div class="field">
                <select aria-label="Show" on:change=compare>
                    <option value="">"Whole content"</option>
                    {(1..number).rev().take(COMPARISONS).map(option).collect_view()}
                </select>
            </div>
        })
    };
    view! { <div class="actions version-bar"><b class="grow">{place}</b> {comparison}</div> }.into_any()
}

impl Version {
    fn body(self, path: &str) -> AnyView {
        let Some(ArtifactView { html, shape, notice }) = self.view else { return changes(self.diff) };
        let content = match (html.filter(|_| self.size > 0), shape) {
            (Some(html), Some(ArtifactShape::Prose)) => view! { <div class="paper"><Prose html /></div> }.into_any(),
            (Some(html), Some(ArtifactShape::Table)) => {
                view! { <div class="table data" role="group" aria-label="Table" tabindex="0" inner_html=html></div> }.into_any()
            }
            (Some(html), _) => view! { <pre class="paper source" tabindex="0" inner_html=html></pre> }.into_any(),
            _ if self.size == 0 => note("This file is empty."),
            // As an image, an SVG file runs no script and loads nothing.
            _ if self.kind == ArtifactKind::Image => {
                view! { <div class="paper picture"><img src=self.url alt=path.to_owned() /></div> }.into_any()
            }
            _ => view! {
                <Empty icon=self.kind.icon() title="This file cannot be shown here"><p>"Download it to open it."</p></Empty>
            }
            .into_any(),
        };
        (notice.as_deref().map(note), content).into_any()
    }
}

fn changes(diff: Option<ArtifactDiff>) -> AnyView {
    let Some(ArtifactDiff { lines, cut }) = diff else {
        return note("Only two versions that are text can be compared.");
    };
    let cut = cut.then(|| note("The changes are too large to show whole. Download both versions to compare them."));
    match lines.is_empty() {
        true => cut.unwrap_or_else(|| note("These two versions have the same lines.")),
        false => view! { {cut} <div class="diff"><div class="file">{plain_lines(&lines)}</div></div> }.into_any(),
    }
}

fn note(text: &str) -> AnyView {
    let text = text.to_owned();
    view! { <Notice tone=Tone::Waiting>{text}</Notice> }.into_any()
}
