//! What people said in review. Anyone can comment on a public repository, so only its writers are heard.

use std::collections::{BTreeSet, HashSet};

use muster_domain::github::{Remark, RemarkKind};
use reqwest::StatusCode;
use serde::Deserialize;

use crate::api::{ApiError, RepoApi};
use crate::pulls::User;
use crate::text::clip;

const MAX_COMMENT_CHARS: usize = 8000;
const WORDLESS_REQUEST: &str = "Changes are requested.";

#[derive(Deserialize)]
struct Review {
    id: i64,
    /// `None` for an account that has been deleted.
    user: Option<User>,
    body: Option<String>,
    state: String,
    submitted_at: Option<String>,
}

#[derive(Deserialize)]
struct Comment {
    id: i64,
    pull_request_review_id: Option<i64>,
    user: Option<User>,
    body: String,
    path: String,
    /// `None` if it is on a whole file, or on lines that have changed since.
    line: Option<u32>,
    side: Option<String>,
    created_at: String,
}

#[derive(Deserialize)]
struct Access {
    /// A maintainer has `write` here, a triager `read`, and a custom role the one that it is based on.
    permission: String,
}

struct Said {
    /// In UTC and of one length, so it sorts as text.
    at: String,
    key: String,
    author: String,
    path: Option<String>,
    line: Option<u32>,
    text: String,
}

/// Oldest first.
pub(crate) async fn of_writers(api: &RepoApi<'_>, number: i64) -> Result<Vec<Remark>, ApiError> {
    let number = number.to_string();
    // In this order, a review that is submitted meanwhile is left for the next look as a whole.
    let mut reviews: Vec<Review> = api.list(&["pulls", &number, "reviews"], &[]).await?;
    let mut comments: Vec<Comment> = api.list(&["pulls", &number, "comments"], &[]).await?;
    reviews.retain(|review| !matches!(review.state.as_str(), "PENDING" | "DISMISSED"));
    let standing: HashSet<_> = reviews.iter().map(|review| review.id).collect();
    comments.retain(|comment| comment.pull_request_review_id.is_none_or(|review| standing.contains(&review)));

    let (comments, reviews) = (comments.into_iter(), reviews.into_iter());
    let mut said: Vec<_> = comments.filter_map(Comment::said).chain(reviews.filter_map(Review::said)).collect();
    said.sort_by(|a, b| a.at.cmp(&b.at));
    let mut writers = HashSet::new();
    for author in said.iter().map(|said| &said.author).collect::<BTreeSet<_>>() {
        if may_write(api, author).await? {
            writers.insert(author.clone());
        }
    }
    Ok(said.into_iter().filter(|said| writers.contains(&said.author)).map(Into::into).collect())
}

/// A comment's `author_association` cannot tell: a member or a collaborator may be one who can only read.
async fn may_write(api: &RepoApi<'_>, login: &str) -> Result<bool, ApiError> {
    match api.get::<Access>(&["collaborators", login, "permission"]).await {
        Ok(access) => Ok(matches!(access.permission.as_str(), "admin" | "write")),
        // Not a person's account.
        Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => Ok(false),
        Err(error) => Err(error),
    }
}

impl Review {
    fn said(self) -> Option<Said> {
        let words = self.body.filter(|body| !body.trim().is_empty());
        let text = match self.state.as_str() {
            "CHANGES_REQUESTED" => words.unwrap_or_else(|| WORDLESS_REQUEST.into()),
            "COMMENTED" => words?,
            _ => return None,
        };
        let (at, author) = (self.submitted_at.unwrap_or_default(), self.user?.login);
        Some(Said { at, key: format!("review:{}", self.id), author, path: None, line: None, text })
    }
}

impl Comment {
    fn said(self) -> Option<Said> {
        Some(Said {
            at: self.created_at,
            key: format!("comment:{}", self.id),
            author: self.user?.login,
            path: Some(self.path),
            // On the left, it counts lines of the old version.
            line: self.line.filter(|_| self.side.as_deref() != Some("LEFT")),
            text: self.body,
        })
    }
}

impl From<Said> for Remark {
    fn from(Said { key, author, path, line, text, .. }: Said) -> Self {
        Self { key, kind: RemarkKind::Comment { author, path, line }, text: clip(text.trim(), MAX_COMMENT_CHARS) }
    }
}
