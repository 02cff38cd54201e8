//! Pull requests, in the shape of the API version `2026-03-10`, which only has fewer fields than the one before.

use serde_json::{Value, json};

use super::door::{Answer, Refusal, Request};
use super::{GitHub, MergeStyle, State};

const MAX_TITLE_CHARS: usize = 256;
const MAX_BODY_CHARS: usize = 65_536;

#[derive(Clone, Debug, Default)]
pub struct Pull {
    pub number: i64,
    pub title: String,
    pub body: String,
    pub head: String,
    pub base: String,
    /// What `refs/pull/N/head` points at.
    pub commit: String,
    pub is_open: bool,
    pub is_merged: bool,
    is_from_fork: bool,
}

impl GitHub {
    /// All of them, oldest first.
    pub fn pulls(&self) -> Vec<Pull> {
        self.state.change(|state| {
            state.follow_branches();
            state.pulls.clone()
        })
    }

    pub fn pull(&self, number: i64) -> Pull {
        self.with_pull(number, |state, index| state.pulls[index].clone())
    }

    /// Waits until the pull request exists and matches.
    pub async fn await_pull(&self, number: i64, should: &str, matches: impl Fn(&Pull) -> bool) -> Pull {
        let find = |state: &State| state.pulls.iter().find(|pull| pull.number == number && matches(pull)).cloned();
        self.state.expect(&format!("pull request {number} to {should}"), find, State::summary).await
    }

    /// Commits these files to a branch, as a person would, and returns the commit. A new branch starts from `main`.
    pub fn push(&self, branch: &str, subject: &str, files: &[(&str, &str)]) -> String {
        self.state.change(|state| {
            let commit = state.git.commit(branch, subject, files);
            state.follow_branches();
            commit
        })
    }

    /// Opens a pull request into `main` as a person, and returns its number.
    pub fn open(&self, head: &str, title: &str, body: &str) -> i64 {
        self.state.change(|state| {
            let created = state.create_pull(&json!({ "head": head, "base": "main", "title": title, "body": body }));
            created.unwrap_or_else(|Refusal(_, why)| panic!("GitHub refused the pull request: {why}"));
            state.pulls.last().expect("the new pull request").number
        })
    }

    /// As if its branch had been in a fork all along. Only `refs/pull/N/head` has its commits then.
    pub fn move_to_fork(&self, number: i64) {
        self.with_pull(number, |state, index| {
            state.pulls[index].is_from_fork = true;
            state.git.delete(&state.pulls[index].head);
        });
    }

    pub fn edit(&self, number: i64, body: &str) {
        self.update(number, &json!({ "body": body }));
    }

    pub fn close(&self, number: i64) {
        self.update(number, &json!({ "state": "closed" }));
    }

    /// Merges it as [`GitHub::WRITER`], deletes its branch, and returns the new tip of its base.
    pub fn merge(&self, number: i64, style: MergeStyle) -> String {
        self.with_pull(number, |state, index| {
            let commit = state.merge_in_git(index, style);
            state.report_merged(index);
            state.git.delete(&state.pulls[index].head);
            commit
        })
    }

    /// Half of a merge: the API says so, and git shows nothing.
    pub fn report_merged(&self, number: i64) {
        self.with_pull(number, State::report_merged);
    }

    /// The other half.
    pub fn merge_in_git(&self, number: i64, style: MergeStyle) -> String {
        self.with_pull(number, |state, index| state.merge_in_git(index, style))
    }

    fn update(&self, number: i64, change: &Value) {
        let updated = self.state.change(|state| state.update_pull(number, change));
        updated.unwrap_or_else(|Refusal(_, why)| panic!("GitHub refused the change: {why}"));
    }

    pub(super) fn with_pull<T>(&self, number: i64, act: impl FnOnce(&mut State, usize) -> T) -> T {
        self.state.change(|state| {
            let index = state.find_pull(number).unwrap_or_else(|_| panic!("there is no pull request {number}"));
            state.follow_branches();
            act(state, index)
        })
    }
}

impl State {
    pub(super) fn find_pull(&self, number: i64) -> Result<usize, Refusal> {
        self.pulls.iter().position(|pull| pull.number == number).ok_or_else(Refusal::not_found)
    }

    /// A `head` that lacks its `owner:` filters nothing.
    pub(super) fn list_pulls(&mut self, request: &Request) -> Answer {
        self.follow_branches();
        let state = request.parameter("state").unwrap_or("open");
        let head = request.parameter("head").and_then(|head| head.split_once(':'));
        let is_asked = |pull: &&Pull| {
            (state == "all" || pull.is_open == (state == "open"))
                && head.is_none_or(|head| head == (self.owner(), pull.head.as_str()))
                && request.parameter("base").is_none_or(|base| base == pull.base)
        };
        Answer::List(None, self.pulls.iter().rev().filter(is_asked).map(|pull| self.brief(pull)).collect())
    }

    pub(super) fn create_pull(&mut self, new: &Value) -> Result<Answer, Refusal> {
        let field = |name: &str| new[name].as_str().unwrap_or_default().to_owned();
        let (title, body, head, base) = (field("title"), field("body"), field("head"), field("base"));
        self.git.tip(&base).ok_or_else(|| invalid(json!({ "field": "base", "code": "invalid" })))?;
        let commit = self.git.tip(&head).ok_or_else(|| invalid(json!({ "field": "head", "code": "invalid" })))?;
        check_lengths(&title, &body)?;
        if self.pulls.iter().any(|pull| pull.is_open && !pull.is_from_fork && pull.head == head && pull.base == base) {
            return Err(custom(&format!("A pull request already exists for {}:{head}.", self.owner())));
        }
        if self.git.contains(&base, &commit) {
            return Err(custom(&format!("No commits between {base} and {head}")));
        }
        let number = self.pulls.last().map_or(GitHub::FIRST, |pull| pull.number + 1);
        self.git.keep_head(number, &commit);
        let pull = Pull { number, title, body, head, base, commit, is_open: true, ..Pull::default() };
        let created = self.full(&pull, None);
        self.pulls.push(pull);
        self.tell_of_pull("opened", self.pulls.len() - 1);
        Ok(Answer::Created(created))
    }

    pub(super) fn show_pull(&mut self, number: i64) -> Result<Answer, Refusal> {
        self.follow_branches();
        let pull = &self.pulls[self.find_pull(number)?];
        Ok(Answer::One(self.full(pull, pull.is_open.then(|| self.git.merges_cleanly(&pull.base, &pull.commit)))))
    }

    pub(super) fn update_pull(&mut self, number: i64, change: &Value) -> Result<Answer, Refusal> {
        let index = self.find_pull(number)?;
        self.follow_branches();
        let pull = &mut self.pulls[index];
        if let Some(body) = change["body"].as_str() {
            check_lengths(&pull.title, body)?;
            pull.body = body.into();
        }
        let closes = change["state"] == "closed";
        if closes && pull.is_merged {
            return Err(custom("state cannot be changed. The pull request has been merged."));
        }
        pull.is_open &= !closes;
        self.tell_of_pull(if closes { "closed" } else { "edited" }, index);
        self.show_pull(number)
    }

    /// As a list has it.
    pub(super) fn brief(&self, pull: &Pull) -> Value {
        let fork =
            json!({ "id": 1, "full_name": format!("{}/fork", self.owner()), "owner": { "login": self.owner() } });
        let source = if pull.is_from_fork { fork } else { self.repository() };
        json!({
            "number": pull.number,
            "html_url": format!("https://github.example/{}/pull/{}", self.name(), pull.number),
            "state": if pull.is_open { "open" } else { "closed" },
            "title": pull.title,
            "body": Some(&pull.body).filter(|body| !body.is_empty()),
            "head": { "ref": pull.head, "sha": pull.commit, "repo": source },
            "base": { "ref": pull.base, "repo": self.repository() },
        })
    }

    fn full(&self, pull: &Pull, mergeable: Option<bool>) -> Value {
        let mut full = self.brief(pull);
        full["merged"] = pull.is_merged.into();
        full["merged_by"] = pull.is_merged.then(|| json!({ "login": GitHub::WRITER })).into();
        full["mergeable"] = mergeable.into();
        full
    }

    /// Nothing tells the fake of a push, so it looks whenever it is asked.
    fn follow_branches(&mut self) {
        for index in 0..self.pulls.len() {
            let pull = &mut self.pulls[index];
            let tip = (pull.is_open && !pull.is_from_fork).then(|| self.git.tip(&pull.head)).flatten();
            if let Some(tip) = tip.filter(|tip| *tip != pull.commit) {
                self.git.keep_head(pull.number, &tip);
                pull.commit = tip;
                self.tell_of_pull("synchronize", index);
            }
        }
    }

    fn merge_in_git(&self, index: usize, style: MergeStyle) -> String {
        let Pull { number, title, base, commit, .. } = &self.pulls[index];
        self.git.merge(base, commit, &format!("{title} (#{number})"), style)
    }

    fn report_merged(&mut self, index: usize) {
        let pull = &mut self.pulls[index];
        assert!(pull.is_open, "pull request {} is not open", pull.number);
        (pull.is_open, pull.is_merged) = (false, true);
        self.tell_of_pull("closed", index);
    }

    fn tell_of_pull(&mut self, action: &str, index: usize) {
        let pull = self.full(&self.pulls[index], None);
        self.tell("pull_request", json!({ "action": action, "number": pull["number"], "pull_request": pull }));
    }
}

fn check_lengths(title: &str, body: &str) -> Result<(), Refusal> {
    match (title.trim().chars().count(), body.chars().count()) {
        (0, _) => Err(invalid(json!({ "field": "title", "code": "missing_field" }))),
        (title, _) if title > MAX_TITLE_CHARS => Err(custom("title is too long (maximum is 256 characters)")),
        (_, body) if body > MAX_BODY_CHARS => Err(custom("body is too long (maximum is 65536 characters)")),
        _ => Ok(()),
    }
}

fn custom(message: &str) -> Refusal {
    invalid(json!({ "code": "custom", "message": message }))
}

fn invalid(error: Value) -> Refusal {
    Refusal(422, json!({ "message": "Validation Failed", "errors": [error] }))
}
