//! What is known about one submitted commit: the agent's account, then the evidence, then the diff.

use cynic::{Enum, Id, QueryFragment};
use icondata_lu::{LuGitCommitHorizontal, LuGitMerge, LuShieldAlert};
use leptos::prelude::*;

use super::{
    Icon, Output, Prose, Tone,
    diff::{ChangedFile, Changes, Diff},
};
use crate::{
    api::{Agent, schema},
    words,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct Receipt {
    pub(crate) id: Id,
    pub(crate) commit: String,
    pub(crate) checks_passed: Option<bool>,
    pub(crate) unchecked: bool,
    pub(crate) merged_commit: Option<String>,
    branch: String,
    summary_html: String,
    checks: Vec<Check>,
    reviews: Vec<Review>,
    files: Vec<ChangedFile>,
    diff: Diff,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Check {
    command: String,
    commit: String,
    passed: bool,
    output: String,
    seconds: f64,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Review {
    agent: Agent,
    verdict: Verdict,
    summary_html: String,
    comments: Vec<Comment>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Comment {
    path: Option<String>,
    line: Option<i32>,
    text: String,
}

#[derive(Enum, Clone, Copy, PartialEq)]
enum Verdict {
    Approve,
    RequestChanges,
}

impl Receipt {
    pub(crate) fn changes_requested(&self) -> bool {
        self.reviews.last().is_some_and(|review| review.verdict == Verdict::RequestChanges)
    }
}

#[component]
pub(crate) fn Evidence(receipt: Receipt) -> impl IntoView {
    let checks = receipt.checks.into_iter().map(|Check { command, commit, passed, output, seconds }| {
        view! { <CheckRun command commit passed output seconds /> }
    });
    let reviews = receipt.reviews.into_iter().map(|review| view! { <ReviewResult review /> });
    let (icon, verb, commit, preposition) = match receipt.merged_commit {
        Some(merged) => (LuGitMerge, "Merged as ", merged, " into "),
        None => (LuGitCommitHorizontal, "Commit ", receipt.commit, " for "),
    };
    view! {
        <div class="receipt">
            <Prose html=receipt.summary_html />
            <div class="evidence">
                {receipt.unchecked.then(|| view! {
                    <p class="unchecked" role="note">
                        <Icon icon=LuShieldAlert />
                        <span>
                            <b>"UNCHECKED"</b> " The workspace had no check command, so nothing has tested this commit."
                        </span>
                    </p>
                })}
                {checks.collect_view()}
                {reviews.collect_view()}
                <p>
                    <Icon icon />
                    <span>
                        {verb} <code title=commit.clone()>{words::short_commit(&commit)}</code>
                        {preposition} <code>{receipt.branch}</code>
                    </span>
                </p>
            </div>
            <Changes files=receipt.files diff=receipt.diff />
        </div>
    }
}

#[component]
pub(crate) fn CheckRun(
    command: String,
    #[prop(optional)] commit: Option<String>,
    passed: bool,
    output: String,
    seconds: f64,
    #[prop(optional)] open: bool,
) -> impl IntoView {
    let (tone, result) = if passed { (Tone::Proven, "Check passed ") } else { (Tone::Failed, "Check failed ") };
    let commit = commit.map(|commit| format!("on {} · ", words::short_commit(&commit))).unwrap_or_default();
    view! {
        <details class="finding" open={open || !passed}>
            <summary>
                <Icon icon=tone.icon() class=tone.class() />
                <span><b>{result}</b> <code>{command}</code></span>
                <span class="muted">{commit + &words::duration(seconds as i64)}</span>
            </summary>
            <Output text=output />
        </details>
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

#[component]
fn ReviewResult(review: Review) -> impl IntoView {
    let (tone, verdict) = match review.verdict {
        Verdict::Approve => (Tone::Proven, "Review passed "),
        Verdict::RequestChanges => (Tone::Failed, "Changes requested "),
    };
    let comments = review.comments.into_iter().map(|Comment { path, line, text }| {
        let place = path.map(|path| line.map_or(path.clone(), |line| format!("{path}:{line}")));
        view! { <li>{place.map(|place| view! { <code>{place}</code> })} <p>{text}</p></li> }
    });
    view! {
        <details class="finding" open>
            <summary>
                <Icon icon=tone.icon() class=tone.class() />
                <span><b>{verdict}</b></span>
                <span class="muted">{review.agent.name}</span>
            </summary>
            <Prose html=review.summary_html />
            <ul class="review-comments">{comments.collect_view()}</ul>
        </details>
    }
}
