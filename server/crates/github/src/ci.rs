//! The CI runs that failed on a commit, and what each says of it.

use hashlink::LruCache;
use muster_domain::github::{Remark, RemarkKind};
use serde::Deserialize;
use tokio::sync::Mutex;

use crate::api::{ApiError, RepoApi};
use crate::text::{clip, one_line};

/// Of each kind. A matrix that fails more often than this says the same thing again.
const MAX_FAILURES: usize = 20;
const MAX_ANNOTATIONS: usize = 10;
const MAX_NAME_CHARS: usize = 200;
/// Of a summary, an annotation or the like, so that a long one leaves room for the others.
const MAX_PART_CHARS: usize = 2000;
const MAX_REPORT_CHARS: usize = 8000;
const MAX_WARNINGS: usize = 1000;

pub(crate) struct Ci {
    /// The repositories and sources of which the log has said that they cannot be read.
    warned: Mutex<LruCache<(String, &'static str), ()>>,
}

#[derive(Deserialize)]
struct CheckRuns {
    check_runs: Vec<CheckRun>,
}

#[derive(Deserialize)]
struct CheckRun {
    id: i64,
    name: String,
    conclusion: Option<String>,
    html_url: Option<String>,
    output: Output,
}

#[derive(Deserialize)]
struct Output {
    title: Option<String>,
    summary: Option<String>,
    text: Option<String>,
    annotations_count: u32,
}

#[derive(Deserialize)]
struct Annotation {
    path: String,
    start_line: u32,
    annotation_level: Option<String>,
    message: Option<String>,
}

#[derive(Deserialize)]
struct WorkflowRuns {
    workflow_runs: Vec<WorkflowRun>,
}

#[derive(Deserialize)]
struct WorkflowRun {
    id: i64,
    conclusion: Option<String>,
}

#[derive(Deserialize)]
struct Jobs {
    jobs: Vec<Job>,
}

#[derive(Deserialize)]
struct Job {
    /// Also that of its check run.
    id: i64,
    name: String,
    conclusion: Option<String>,
    html_url: Option<String>,
    #[serde(default)]
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    name: String,
    conclusion: Option<String>,
}

/// The latest of each context.
#[derive(Deserialize)]
struct Statuses {
    statuses: Vec<Status>,
}

#[derive(Deserialize)]
struct Status {
    id: i64,
    context: String,
    state: String,
    description: Option<String>,
    target_url: Option<String>,
}

impl Default for Ci {
    fn default() -> Self {
        Self { warned: Mutex::new(LruCache::new(MAX_WARNINGS)) }
    }
}

impl Ci {
    /// What the token may not read is left out.
    pub(crate) async fn failures(&self, api: &RepoApi<'_>, commit: &str) -> Result<Vec<Remark>, ApiError> {
        let checks = match failed_checks(api, commit).await {
            // A fine-grained token cannot be given the right to read checks, but it can read those of Actions as jobs.
            Err(error) if !error.is_passing() => failed_jobs(api, commit).await,
            checks => checks,
        };
        let mut failures = self.if_allowed(api, "checks", checks).await?;
        failures.extend(self.if_allowed(api, "commit statuses", failed_statuses(api, commit).await).await?);
        Ok(failures)
    }

    async fn if_allowed(
        &self,
        api: &RepoApi<'_>,
        source: &'static str,
        failures: Result<Vec<Remark>, ApiError>,
    ) -> Result<Vec<Remark>, ApiError> {
        match failures {
            Err(error) if !error.is_passing() => {
                if self.warned.lock().await.insert((api.name().into(), source), ()).is_none() {
                    tracing::warn!(repository = api.name(), %error, "failed {source} will not reach the coder");
                }
                Ok(Vec::new())
            }
            failures => failures,
        }
    }
}

async fn failed_checks(api: &RepoApi<'_>, commit: &str) -> Result<Vec<Remark>, ApiError> {
    let path = ["commits", commit, "check-runs"];
    let mut runs = api.list_within(&path, &[("filter", "latest")], |page: CheckRuns| page.check_runs).await?;
    runs.retain(|run| is_failure(run.conclusion.as_deref()));
    runs.sort_by_key(|run| run.id);
    let mut failures = Vec::new();
    for CheckRun { id, name, conclusion, html_url, output } in runs.into_iter().take(MAX_FAILURES) {
        let notes = if output.annotations_count > 0 { annotations(api, id).await? } else { Vec::new() };
        let parts = [output.title, output.summary].into_iter().flatten().chain(notes).chain(output.text);
        failures.push(failure(format!("check:{id}"), &name, conclusion.as_deref(), html_url, parts));
    }
    Ok(failures)
}

/// Failures come first.
async fn annotations(api: &RepoApi<'_>, run: i64) -> Result<Vec<String>, ApiError> {
    let mut annotations: Vec<Annotation> = api.get(&["check-runs", &run.to_string(), "annotations"]).await?;
    annotations.sort_by_key(|annotation| annotation.annotation_level.as_deref() != Some("failure"));
    let describe = |it: Annotation| Some(format!("{}:{}: {}", it.path, it.start_line, it.message?));
    Ok(annotations.into_iter().filter_map(describe).take(MAX_ANNOTATIONS).collect())
}

async fn failed_jobs(api: &RepoApi<'_>, commit: &str) -> Result<Vec<Remark>, ApiError> {
    let query = [("head_sha", commit)];
    let runs = api.list_within(&["actions", "runs"], &query, |page: WorkflowRuns| page.workflow_runs).await?;
    let mut jobs = Vec::new();
    for run in runs.iter().filter(|run| is_failure(run.conclusion.as_deref())).take(MAX_FAILURES) {
        let path = ["actions", "runs", &run.id.to_string(), "jobs"];
        jobs.extend(api.list_within(&path, &[("filter", "latest")], |page: Jobs| page.jobs).await?);
    }
    jobs.retain(|job| is_failure(job.conclusion.as_deref()));
    jobs.sort_by_key(|job| job.id);
    let describe = |Job { id, name, conclusion, html_url, steps }| {
        let failed = steps.into_iter().filter(|step| is_failure(step.conclusion.as_deref()));
        let parts = failed.map(|step| format!("This step failed: {}", step.name));
        failure(format!("check:{id}"), &name, conclusion.as_deref(), html_url, parts)
    };
    Ok(jobs.into_iter().take(MAX_FAILURES).map(describe).collect())
}

async fn failed_statuses(api: &RepoApi<'_>, commit: &str) -> Result<Vec<Remark>, ApiError> {
    let statuses = api.list_within(&["commits", commit, "status"], &[], |page: Statuses| page.statuses).await?;
    let describe = |Status { id, context, state, description, target_url }| {
        failure(format!("status:{id}"), &context, Some(&state), target_url, description)
    };
    Ok(statuses.into_iter().filter(|status| is_failure(Some(&status.state))).take(MAX_FAILURES).map(describe).collect())
}

/// A run that was cancelled, or waits for a person, says nothing about the code.
fn is_failure(outcome: Option<&str>) -> bool {
    matches!(outcome, Some("failure" | "timed_out" | "error"))
}

fn failure(
    key: String,
    name: &str,
    outcome: Option<&str>,
    page: Option<String>,
    parts: impl IntoIterator<Item = String>,
) -> Remark {
    let verdict = if outcome == Some("timed_out") { "It timed out." } else { "It failed." };
    let heading = page.map_or_else(|| verdict.into(), |page| format!("{verdict} Its page: {page}"));
    let parts = [heading].into_iter().chain(parts).map(|part| clip(part.trim(), MAX_PART_CHARS));
    let text = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
    let kind = RemarkKind::FailedRun { name: clip(&one_line(name), MAX_NAME_CHARS) };
    Remark { key, kind, text: clip(&text, MAX_REPORT_CHARS) }
}
