//! What is known about one submitted commit: its flags, the agent's account, then the evidence, then the diff.

mod findings;

use cynic::{Id, QueryFragment};
use icondata_lu::{LuCoins, LuFlag, LuGitCommitHorizontal, LuGitMerge, LuShieldAlert};
use leptos::prelude::*;

pub(crate) use self::findings::CheckRun;
use self::findings::{Check, CheckOutcome, Review, Verdict};
use super::{
    Approval, Badge, Icon, Prose, Tone,
    diff::{self, ChangedFile},
};
use crate::{api::schema, clock::Time, words};

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct Receipt {
    pub(crate) id: Id,
    pub(crate) commit: String,
    pub(crate) checks_passed: Option<bool>,
    pub(crate) unchecked: bool,
    pub(crate) merged_commit: Option<String>,
    pub(crate) approval: Option<Approval>,
    pub(crate) asked_html: String,
    pub(crate) created_at: Time,
    merged_by_github: bool,
    low_risk: bool,
    branch: String,
    summary_html: String,
    flagged: Vec<Flagged>,
    checks: Vec<Check>,
    reviews: Vec<Review>,
    /// As many as the diff's first page has.
    #[arguments(first: 50)]
    files: Vec<ChangedFile>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Flagged {
    description: String,
    paths: Vec<String>,
    more: i32,
}

impl Receipt {
    pub(crate) fn changes_requested(&self) -> bool {
        self.reviews.last().is_some_and(|review| review.verdict == Verdict::RequestChanges)
    }

    /// What must be known of it even where it is folded away.
    pub(crate) fn warnings(&self) -> AnyView {
        let flaky = self.checks.iter().any(|check| check.outcome == CheckOutcome::Flaky);
        let badge = |applies: bool, text: &'static str| applies.then(|| view! { <Badge tone=Tone::NeedsYou text /> });
        (self.unchecked.then(UncheckedBadge), badge(!self.flagged.is_empty(), "Flagged"), badge(flaky, "Flaky"))
            .into_any()
    }
}

/// Given a signal, it takes in news without reading the diff again.
#[component]
pub(crate) fn Evidence(
    #[prop(into)] receipt: Signal<Receipt>,
    /// What the task asked for, as HTML, where the page does not say so itself.
    #[prop(optional)]
    asked: Option<String>,
    /// Of the whole task, likewise.
    #[prop(optional, into)]
    cost: Signal<Option<String>>,
    /// More rows of evidence, after the reviews.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let Receipt { id, commit, branch, summary_html, flagged, files, merged_commit, .. } = receipt.get_untracked();
    let asked = asked.map(findings::asked);
    let findings = Memo::new(move |_| receipt.with(|receipt| (receipt.checks.clone(), receipt.reviews.clone())));
    let findings = move || {
        let (checks, reviews) = findings.get();
        checks.into_iter().map(Check::view).chain(reviews.into_iter().map(Review::view)).collect_view()
    };
    let unchecked = || {
        view! {
            <p class="unchecked" role="note">
                <Icon icon=LuShieldAlert />
                <span><b>"UNCHECKED"</b> " No check applies to this commit, so nothing has tested it."</span>
            </p>
        }
    };
    let low_risk = || fact(Tone::Proven.icon(), "No approval was needed: it keeps to the low-risk paths.".into_any());
    view! {
        <div class="receipt">
            {flagged.into_iter().map(flag).collect_view()}
            <Prose html=summary_html />
            <div class="evidence">
                {asked}
                {fact(LuGitCommitHorizontal, commit_line(["Commit ", " for "], commit, branch, ""))}
                {move || receipt.read().unchecked.then(unchecked)}
                {findings}
                {move || receipt.read().low_risk.then(low_risk)}
                {children.map(|children| children())}
                {move || cost.get().map(|cost| fact(LuCoins, format!("Cost {cost}, for the whole task").into_any()))}
                {move || merged(&receipt.read())}
            </div>
            {diff::changes(id, files, merged_commit.is_some())}
        </div>
    }
}

#[component]
pub(crate) fn UncheckedBadge() -> impl IntoView {
    view! {
        <span class="badge unchecked" title="Nothing has tested this commit">
            <Icon icon=LuShieldAlert /> "UNCHECKED"
        </span>
    }
}

/// A row of the evidence.
fn fact(icon: icondata_core::Icon, text: AnyView) -> AnyView {
    view! { <p><Icon icon /> <span>{text}</span></p> }.into_any()
}

fn flag(Flagged { description, paths, more }: Flagged) -> AnyView {
    let paths = paths.iter().map(|path| view! { <code>{diff::printable(path)}</code> }).collect_view();
    view! {
        <p class="flag" role="note">
            <Icon icon=LuFlag />
            <span>
                <b>{format!("Flagged: it {description}")}</b>
                {paths}
                {(more > 0).then(|| format!("and {more} more"))}
            </span>
        </p>
    }
    .into_any()
}

fn merged(receipt: &Receipt) -> Option<AnyView> {
    let maker =
        if receipt.merged_by_github { ". GitHub made that commit, so Muster's checks did not run on it." } else { "" };
    let line = commit_line(["Merged as ", " into "], receipt.merged_commit.clone()?, receipt.branch.clone(), maker);
    Some(fact(LuGitMerge, line))
}

fn commit_line([verb, preposition]: [&'static str; 2], commit: String, branch: String, end: &'static str) -> AnyView {
    let (short, end) = (words::short_commit(&commit), (!end.is_empty()).then_some(end));
    view! { {verb} <code title=commit>{short}</code> {preposition} <code>{branch}</code> {end} }.into_any()
}
