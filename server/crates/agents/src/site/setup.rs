//! Giving checkouts their dependencies.
//!
//! The set-up command has the network, so it runs unasked only on the target branch's code, into a cache that all
//! tasks get copies of. On manifests that a task has changed it takes a person's word, and fills a cache of that task's.

use muster_domain::approvals::{self, Approval, ApprovalKind, Permit};
use muster_domain::runs::excerpt;
use muster_domain::{Tx, pipeline, tasks, workspaces};
use muster_workbench::{Cache, CacheName, CommitId, ManifestChange, Prepared};

use super::permits::permit;
use super::{Gear, Site, base_of, snapshot};
use crate::halt::Halt;
use crate::tools::output_with_ending;

/// How much of a failed set-up's output is passed on.
const QUOTED_BYTES: usize = 3000;

/// A set-up that failed.
pub(crate) struct Failure {
    /// On the task's own manifests, so that it is its agent's to mend.
    pub(crate) own: bool,
    pub(crate) account: String,
}

impl Site<'_> {
    /// Readies the task's checkout for a command. Returns what its agent should know about that, the first time.
    pub(crate) async fn equip(&self) -> Result<Option<String>, Halt> {
        let Some((gear, script)) = self.setup().await? else { return Ok(None) };
        let declined = self.follow_manifests().await?;
        let (base, tip) = self.position().await?;
        let wanted = (script.clone(), base.clone(), self.change(&base, &tip).await?.map(|change| change.fingerprint));
        let mut equipped = self.equipped.lock().await;
        if equipped.as_ref() == Some(&wanted) {
            return Ok(None);
        }
        let warning = match self.cache_for(&gear, &script, &base, &tip, false).await? {
            Ok(cache) => self.checkout().await?.seed(&cache).await.map(|()| declined)?,
            Err(failure) => Some(failure.account),
        };
        *equipped = Some(wanted);
        Ok(warning)
    }

    /// If the task has changed a manifest, has a person allow the set-up and runs it in the task's checkout, where the
    /// lockfile that it writes becomes part of the work. Returns the person's words, once, if they did not allow it.
    pub(crate) async fn follow_manifests(&self) -> Result<Option<String>, Halt> {
        let Some((gear, script)) = self.setup().await? else { return Ok(None) };
        let (base, tip) = self.position().await?;
        let Some(change) = self.change(&base, &tip).await? else { return Ok(None) };
        let approval = self.leave_for(&gear, &script, change, &tip).await?;
        if approval.carried_out {
            return Ok(None);
        }
        if let Some(refusal) = approval.refusal() {
            self.lease
                .write(async move |tx| approvals::carry_over(&tx, approval.id, approval.key, approval.commit).await)
                .await?;
            return Ok(Some(refusal));
        }
        // What is in the checkout must be the very commit that was allowed.
        if approval.commit.as_deref() != Some(tip.as_str()) {
            return Ok(None);
        }
        let checkout = self.checkout().await?;
        if !gear.unconfined
            && let Ok(shared) = self.prepare(&gear, &script, &base, false).await?
        {
            checkout.seed(&shared).await?;
        }
        self.show(&format!("Setting up with {script}")).await?;
        // If it fails, so does the run that makes the cache, and that is reported.
        checkout.run(&gear.setup(&script)).await?;
        let (task, changes) = (self.task, snapshot(checkout).await?);
        let tip = changes.as_ref().map_or(Ok(tip), |pack| pack.commit.parse())?;
        let key = self.change(&base, &tip).await?.map(|change| key(&script, &change)).unwrap_or_default();
        let record = async move |tx: Tx| {
            if let Some(changes) = changes {
                pipeline::save_work(&tx, task, changes).await?;
            }
            approvals::carry_over(&tx, approval.id, key, Some(tip.to_string())).await
        };
        self.lease.write(record).await?;
        Ok(None)
    }

    /// The cache for checking `tip`. `merging` says that a person has approved it for the target branch.
    pub(crate) async fn cache_for_check(
        &self,
        base: &CommitId,
        tip: &CommitId,
        merging: bool,
    ) -> Result<Result<Option<Cache>, Failure>, Halt> {
        let Some((gear, script)) = self.setup().await? else { return Ok(Ok(None)) };
        Ok(self.cache_for(&gear, &script, base, tip, merging).await?.map(Some))
    }

    pub(super) fn cache_name(&self, own: bool) -> CacheName {
        let workspace = self.workspace.to_string();
        if own {
            CacheName::Private { workspace, task: self.task.to_string() }
        } else {
            CacheName::Shared { workspace }
        }
    }

    async fn cache_for(
        &self,
        gear: &Gear,
        script: &str,
        base: &CommitId,
        tip: &CommitId,
        merging: bool,
    ) -> Result<Result<Cache, Failure>, Halt> {
        if let Some(change) = self.change(base, tip).await? {
            let approval = self.leave_for(gear, script, change, tip).await?;
            // From the commit that was allowed, or the one that was approved for the target, which has its manifests
            // too. Others get copies.
            if let Some(allowed) = approval.commit.as_deref().filter(|_| approval.refusal().is_none()) {
                if merging {
                    return self.prepare(gear, script, tip, true).await;
                }
                let work = self.stored_work(allowed).await?;
                self.repository.restore(&work).await?;
                return self.prepare(gear, script, &work.tip, true).await;
            }
        }
        self.leave_to_run(gear, ApprovalKind::Setup, format!("target:{base}:{script}"), script, base.as_str()).await?;
        self.prepare(gear, script, base, false).await
    }

    async fn prepare(
        &self,
        gear: &Gear,
        script: &str,
        commit: &CommitId,
        own: bool,
    ) -> Result<Result<Cache, Failure>, Halt> {
        self.show(&format!("Setting up with {script}")).await?;
        let gates = workspaces::get(self.lease.db(), self.workspace).await?.gates();
        // A task's own code must have no hand in a cache, or it could tamper with what its later commits are checked on.
        let builds: Vec<_> = gates.iter().filter(|_| !own).map(|gate| gear.check(gate)).collect();
        Ok(match self.repository.prepare(commit, &gear.setup(script), &builds, &self.cache_name(own)).await? {
            Prepared::Ready(cache) => Ok(cache),
            Prepared::Failed(outcome) => {
                let on = if own { "this task's manifests" } else { "the target branch" };
                let output = excerpt(&output_with_ending(outcome), QUOTED_BYTES, None);
                Err(Failure { own, account: format!("The workspace's set-up failed on {on}.\n$ {script}\n{output}") })
            }
        })
    }

    async fn leave_for(
        &self,
        gear: &Gear,
        script: &str,
        change: ManifestChange,
        tip: &CommitId,
    ) -> Result<Approval, Halt> {
        let asked = permit(gear, ApprovalKind::Setup, key(script, &change), script);
        self.decision(Permit { commit: Some(tip.to_string()), files: change.paths, ..asked }).await
    }

    /// `None` for a workspace without a set-up command.
    async fn setup(&self) -> Result<Option<(Gear, String)>, Halt> {
        let Some(script) = workspaces::get(self.lease.db(), self.workspace).await?.setup_command else {
            return Ok(None);
        };
        Ok(Some((Gear::of(self.crew, self.workspace).await?, script)))
    }

    async fn change(&self, base: &CommitId, tip: &CommitId) -> Result<Option<ManifestChange>, Halt> {
        if base == tip { Ok(None) } else { Ok(self.repository.changed_manifests(base, tip).await?) }
    }

    /// The base and the last snapshot, both of which the mirror then holds.
    async fn position(&self) -> Result<(CommitId, CommitId), Halt> {
        self.checkout().await?;
        let task = tasks::get(self.lease.db(), self.task).await?;
        let base = base_of(&task)?;
        Ok((base.parse()?, task.work_commit.as_deref().unwrap_or(base).parse()?))
    }
}

fn key(script: &str, change: &ManifestChange) -> String {
    format!("setup:{}:{script}", change.fingerprint)
}
