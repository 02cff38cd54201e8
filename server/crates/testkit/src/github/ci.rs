//! Check runs and commit statuses. Each check is also a workflow run of Actions with one job.

use serde_json::{Value, json};

use super::door::{Answer, Refusal, Request};
use super::{GitHub, State};

pub(super) struct Run {
    id: i64,
    commit: String,
    name: String,
    conclusion: String,
    summary: String,
    annotations: Vec<Value>,
}

pub(super) struct Status {
    commit: String,
    shown: Value,
}

impl GitHub {
    /// Ends an attempt at a check. Each annotation is `(path, line, message)`.
    pub fn check(&self, commit: &str, name: &str, conclusion: &str, summary: &str, annotations: &[(&str, u32, &str)]) {
        let annotate = |(path, line, message): &(&str, u32, &str)| json!({ "path": path, "start_line": line, "annotation_level": "failure", "message": message });
        self.state.change(|state| {
            let [commit, name, conclusion, summary] = [commit, name, conclusion, summary].map(String::from);
            let annotations = annotations.iter().map(annotate).collect();
            let run = Run { id: state.next_id(), commit, name, conclusion, summary, annotations };
            state.tell("check_run", json!({ "action": "completed", "check_run": run.as_check() }));
            state.runs.push(run);
        });
    }

    pub fn status(&self, commit: &str, context: &str, outcome: &str, description: &str) {
        self.state.change(|state| {
            let id = state.next_id();
            let shown = json!({
                "id": id, "sha": commit, "context": context, "state": outcome, "description": description,
                "target_url": null,
            });
            state.tell("status", shown.clone());
            state.statuses.retain(|status| status.commit != commit || status.shown["context"] != context);
            state.statuses.push(Status { commit: commit.into(), shown });
        });
    }
}

impl State {
    pub(super) fn list_checks(&self, commit: &str, request: &Request) -> Result<Answer, Refusal> {
        if !self.git.has(commit) {
            return Err(Refusal::new(422, &format!("No commit found for SHA: {commit}")));
        }
        let wants_all = request.parameter("filter") == Some("all");
        let runs = self.runs.iter().rev().filter(|run| run.commit == commit && (wants_all || self.is_latest(run)));
        Ok(Answer::List(Some("check_runs"), runs.map(Run::as_check).collect()))
    }

    pub(super) fn list_annotations(&self, id: i64) -> Result<Answer, Refusal> {
        Ok(Answer::List(None, self.run(id)?.annotations.clone()))
    }

    pub(super) fn list_statuses(&self, commit: &str) -> Answer {
        let statuses = self.statuses.iter().filter(|status| status.commit == commit);
        Answer::List(Some("statuses"), statuses.map(|status| status.shown.clone()).collect())
    }

    pub(super) fn list_workflow_runs(&self, request: &Request) -> Answer {
        let is_asked = |run: &&Run| request.parameter("head_sha").is_none_or(|commit| commit == run.commit);
        let runs = self.runs.iter().rev().filter(is_asked).filter(|run| self.is_latest(run));
        let show = |run: &Run| json!({ "id": run.id, "head_sha": run.commit, "conclusion": run.conclusion });
        Answer::List(Some("workflow_runs"), runs.map(show).collect())
    }

    pub(super) fn list_jobs(&self, id: i64) -> Result<Answer, Refusal> {
        let Run { name, conclusion, .. } = self.run(id)?;
        let steps = json!([
            { "name": "Set up job", "conclusion": "success" },
            { "name": format!("Run {name}"), "conclusion": conclusion },
        ]);
        let job = json!({ "id": id, "name": name, "conclusion": conclusion, "html_url": null, "steps": steps });
        Ok(Answer::List(Some("jobs"), vec![job]))
    }

    fn run(&self, id: i64) -> Result<&Run, Refusal> {
        self.runs.iter().find(|run| run.id == id).ok_or_else(Refusal::not_found)
    }

    fn is_latest(&self, run: &Run) -> bool {
        !self.runs.iter().any(|later| later.id > run.id && later.commit == run.commit && later.name == run.name)
    }
}

impl Run {
    /// It names no pull request, as when the run began before one was opened.
    fn as_check(&self) -> Value {
        let Self { id, commit, name, conclusion, summary, annotations } = self;
        json!({
            "id": id, "head_sha": commit, "name": name, "status": "completed", "conclusion": conclusion,
            "html_url": format!("https://github.example/runs/{id}"), "pull_requests": [],
            "output": { "title": null, "summary": summary, "text": null, "annotations_count": annotations.len() },
        })
    }
}
