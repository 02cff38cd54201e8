//! The task's agent works until it ends its turn. Then the server makes the commit.

use muster_domain::agents::{self, Agent};
use muster_domain::pipeline::{self, Submission};
use muster_domain::receipts::{ChangedFile, Diff, FileChange};
use muster_domain::runs::{self, NewRun, Subject, Transcript};
use muster_domain::tasks::{self, Task};
use muster_domain::{Tx, abridge};
use muster_workbench::{Author, Change};

use super::Shift;
use crate::halt::Halt;
use crate::runner::Ending;
use crate::site::{self, Site};
use crate::{roles, tools};

/// How much of the agent's summary goes into the commit message.
const MESSAGE_BODY_CHARS: usize = 4000;

pub(super) async fn work(shift: Shift<'_>) -> Result<(), Halt> {
    let Shift { lease, task, .. } = shift;
    let (id, agent) = (task.id, agents::of_task(lease.db(), task).await?);
    let mut runner = shift.runner(match runs::resume(lease.db(), Subject::Work(id)).await? {
        Some(transcript) => transcript,
        None => start(shift, agent.clone()).await?,
    });
    let Ending::Said(summary) = runner.run().await? else { return Ok(()) };
    if let Some(site) = shift.site.filter(|_| agent.role.writes())
        && submit(shift, site, &agent, &summary).await?
    {
        return Ok(());
    }
    lease.write(async move |tx| pipeline::conclude(&tx, id, summary).await).await?;
    Ok(())
}

async fn start(Shift { crew, lease, task, workspace, site, .. }: Shift<'_>, agent: Agent) -> Result<Transcript, Halt> {
    let target = match site {
        Some(site) if task.base_commit.is_none() => Some(site.repository.fetch().await?),
        _ => None,
    };
    let guide = match (site, &target) {
        (Some(site), Some(target)) => crew.guides.of(&site.repository, workspace.id, target.commit.as_str()).await?,
        (Some(site), None) => crew.guides.of(&site.repository, workspace.id, site::base_of(task)?).await?,
        (None, _) => "".into(),
    };
    let mut run = NewRun {
        subject: Subject::Work(task.id),
        person: task.owner_id,
        system: crew.roles.worker(agent.role, workspace, &guide).await?,
        tools: if site.is_some() { tools::for_worker(agent.role) } else { Vec::new() },
        prompt: roles::brief(task),
        agent,
    };
    let id = task.id;
    let begin = async move |tx: Tx| {
        if let Some(target) = target {
            pipeline::begin_work(&tx, id, target.branch, target.commit.to_string()).await?;
        }
        // What people have said is in the brief already.
        if let Some(feedback) =
            pipeline::take_feedback(&tx, id).await?.filter(|feedback| !run.prompt.contains(feedback))
        {
            run.prompt = format!("{}\n\n{feedback}", run.prompt);
        }
        runs::start(&tx, run).await
    };
    Ok(lease.write(begin).await?)
}

/// Returns false if there is nothing to submit.
async fn submit(
    Shift { lease, task, .. }: Shift<'_>,
    site: &Site<'_>,
    agent: &Agent,
    summary: &str,
) -> Result<bool, Halt> {
    let id = task.id;
    if tasks::get(lease.db(), id).await?.work_commit.is_none() {
        return Ok(false);
    }
    if let Some(refusal) = site.follow_manifests().await? {
        lease.write(async move |tx| pipeline::tell_agent(&tx, id, refusal).await).await?;
        return Ok(true);
    }
    let checkout = site.checkout().await?;
    let author = Author { name: format!("{} (Muster)", agent.name), email: format!("{}@muster.invalid", agent.role) };
    let Some(commit) = checkout.submit(&message(task, summary), &author).await? else { return Ok(false) };
    let base = checkout.base().await;
    let diff = stored(site.repository.diff(&base, &commit.commit).await?);
    let (pack, summary) = (site::pack(&base, commit), summary.to_owned());
    let record = async move |tx: Tx| {
        let branch = tasks::get(&tx, id).await?.branch.unwrap_or_default();
        let submission = Submission { branch, base: pack.base.clone(), commit: pack.commit.clone(), summary, diff };
        pipeline::save_pack(&tx, id, pack).await?;
        pipeline::submit(&tx, id, submission).await
    };
    lease.write(record).await?;
    Ok(true)
}

/// Git reads trailers from the last paragraph only, so none that the agent wrote counts as one.
fn message(task: &Task, summary: &str) -> String {
    let body = abridge(summary, MESSAGE_BODY_CHARS).replace(|c: char| c.is_control() && c != '\n' && c != '\t', "");
    let trailer = format!("Muster-Task: {}\n", task.id);
    [task.title.as_str(), &body, &trailer].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn stored(diff: muster_workbench::Diff) -> Diff {
    let files = diff.files.into_iter().map(|file| {
        let change = match file.change {
            Change::Added => FileChange::Added,
            Change::Modified => FileChange::Modified,
            Change::Deleted => FileChange::Deleted,
            Change::Renamed => FileChange::Renamed,
        };
        let (added, removed, binary) = (file.added, file.removed, file.binary);
        (ChangedFile { path: file.path, old_path: file.old_path, change, added, removed, binary }, file.patch)
    });
    Diff { files: files.collect(), cut: diff.cut }
}
