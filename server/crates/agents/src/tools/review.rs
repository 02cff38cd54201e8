use muster_domain::comments::Note;
use muster_domain::pipeline::{self, NewReview};
use muster_domain::receipts;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Report, Tool};

/// Gives your verdict, and ends your review.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RespondReview {
    verdict: Verdict,
    /// Your reasons, in a few sentences.
    summary: String,
    comments: Option<Vec<Comment>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verdict {
    Approve,
    RequestChanges,
}

impl From<Verdict> for receipts::Verdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Approve => Self::Approve,
            Verdict::RequestChanges => Self::RequestChanges,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Comment {
    path: Option<String>,
    /// In the new version of the file.
    line: Option<u32>,
    text: String,
}

impl Tool for RespondReview {
    const NAME: &str = "respond_review";

    fn action(self) -> Action {
        let verdict = self.verdict.into();
        let label = if verdict == receipts::Verdict::Approve { "Passed the change" } else { "Asked for changes" };
        let comments = self.comments.into_iter().flatten();
        let comments =
            comments.map(|Comment { path, line, text }| Note { path, line, text, ..Note::default() }).collect();
        let review = NewReview { verdict, summary: self.summary, comments };
        Action::operation(true, async move |tx, caller| {
            let task = caller.own_task()?;
            let report = Report::success(label, review.summary.clone());
            pipeline::record_review(&tx, &caller.actor, task, review).await?;
            Ok(report)
        })
    }
}
