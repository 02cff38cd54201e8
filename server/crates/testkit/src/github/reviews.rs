//! Reviews, their comments, and what their authors may do.

use serde_json::{Value, json};

use super::door::{Answer, Refusal};
use super::{GitHub, State};

pub(super) struct Review {
    pull: i64,
    shown: Value,
    comments: Vec<Value>,
}

impl GitHub {
    /// A lone comment on a line, which GitHub wraps in a review with no words.
    pub fn comment(&self, number: i64, author: &str, path: &str, line: i32, text: &str) {
        self.review(number, author, "COMMENTED", "", &[(path, line, text)]);
    }

    /// Returns the review's id. Each comment is `(path, line, text)`, and a negative line is one of the old version.
    pub fn review(&self, number: i64, author: &str, verdict: &str, body: &str, comments: &[(&str, i32, &str)]) -> i64 {
        self.with_pull(number, |state, _| {
            let (id, user) = (state.next_id(), json!({ "login": author }));
            let association = if author == Self::STRANGER { "NONE" } else { "COLLABORATOR" };
            let comment = |&(path, line, text): &(&str, i32, &str)| {
                json!({
                    "id": state.next_id(), "pull_request_review_id": id, "user": user, "author_association": association,
                    "path": path, "line": line.abs(), "side": if line < 0 { "LEFT" } else { "RIGHT" },
                    "body": text, "created_at": state.now(),
                })
            };
            let comments = comments.iter().map(comment).collect();
            let shown = json!({ "id": id, "user": user, "author_association": association, "body": body });
            state.reviews.push(Review { pull: number, shown, comments });
            state.set_verdict(id, verdict);
            id
        })
    }

    /// Submits a review that was `PENDING`, or makes one `DISMISSED`.
    pub fn set_verdict(&self, review: i64, verdict: &str) {
        self.state.change(|state| state.set_verdict(review, verdict));
    }
}

pub(super) fn permission(login: &str) -> Result<Answer, Refusal> {
    let (permission, role) = match login {
        GitHub::WRITER => ("write", "maintain"),
        GitHub::READER => ("read", "triage"),
        GitHub::STRANGER => ("none", ""),
        _ => return Err(Refusal::new(404, &format!("{login} is not a user"))),
    };
    Ok(Answer::One(json!({ "permission": permission, "role_name": role, "user": { "login": login } })))
}

impl State {
    /// Pending ones too, as when their author owns the token.
    pub(super) fn list_reviews(&self, number: i64) -> Result<Answer, Refusal> {
        Ok(Answer::List(None, self.reviews_of(number)?.map(|review| review.shown.clone()).collect()))
    }

    pub(super) fn list_comments(&self, number: i64) -> Result<Answer, Refusal> {
        Ok(Answer::List(None, self.reviews_of(number)?.flat_map(|review| review.comments.clone()).collect()))
    }

    fn reviews_of(&self, number: i64) -> Result<impl Iterator<Item = &Review>, Refusal> {
        self.find_pull(number)?;
        Ok(self.reviews.iter().filter(move |review| review.pull == number))
    }

    fn set_verdict(&mut self, id: i64, verdict: &str) {
        let now = self.now();
        let review = self.reviews.iter_mut().find(|review| review.shown["id"] == id).expect("a review with that id");
        review.shown["state"] = verdict.into();
        let action = match verdict {
            "PENDING" => return,
            "DISMISSED" => "dismissed",
            _ => {
                review.shown["submitted_at"] = now.into();
                "submitted"
            }
        };
        let (number, shown) = (review.pull, review.shown.clone());
        let pull = self.pulls.iter().find(|pull| pull.number == number).map(|pull| self.brief(pull));
        self.tell("pull_request_review", json!({ "action": action, "review": shown, "pull_request": pull }));
    }

    /// A second passes with each new id.
    fn now(&self) -> String {
        format!("2026-01-01T{:02}:{:02}:{:02}Z", self.last_id / 3600, self.last_id / 60 % 60, self.last_id % 60)
    }
}
