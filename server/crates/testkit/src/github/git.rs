//! What GitHub does to its own copy of the repository. It fetches into it, so no hook stands in its way.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::repo::{git, run, scratch_folder, write};

#[derive(Clone, Copy, Debug)]
pub enum MergeStyle {
    Commit,
    Squash,
    Rebase,
}

#[derive(Default)]
pub(super) struct Bare(PathBuf);

impl Bare {
    pub(super) fn at(path: &Path) -> Self {
        // Pushes to these are refused.
        git(path, &["config", "receive.hideRefs", "refs/pull"]);
        Self(path.into())
    }

    pub(super) fn tip(&self, branch: &str) -> Option<String> {
        let output = run(&self.0, &["show-ref", "--verify", "--hash", &format!("refs/heads/{branch}")]);
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
    }

    pub(super) fn has(&self, commit: &str) -> bool {
        self.succeeds(&["cat-file", "-e", &format!("{commit}^{{commit}}")])
    }

    pub(super) fn contains(&self, branch: &str, commit: &str) -> bool {
        self.succeeds(&["merge-base", "--is-ancestor", commit, branch])
    }

    pub(super) fn merges_cleanly(&self, branch: &str, commit: &str) -> bool {
        self.succeeds(&["merge-tree", "--write-tree", branch, commit])
    }

    pub(super) fn keep_head(&self, number: i64, commit: &str) {
        git(&self.0, &["update-ref", &format!("refs/pull/{number}/head"), commit]);
    }

    pub(super) fn delete(&self, branch: &str) {
        git(&self.0, &["update-ref", "-d", &format!("refs/heads/{branch}")]);
    }

    /// A branch that is new starts from `main`.
    pub(super) fn commit(&self, branch: &str, subject: &str, files: &[(&str, &str)]) -> String {
        self.advance(branch, |tree| {
            files.iter().for_each(|(path, content)| write(&tree.join(path), content));
            git(tree, &["add", "--all"]);
            git(tree, &["commit", "--message", subject]);
        })
    }

    /// Returns the new tip of the base.
    pub(super) fn merge(&self, base: &str, head: &str, subject: &str, style: MergeStyle) -> String {
        self.advance(base, |tree| {
            let git = |arguments: &[&str]| drop(git(tree, arguments));
            match style {
                MergeStyle::Commit => git(&["merge", "--no-ff", "--message", subject, head]),
                MergeStyle::Squash => {
                    git(&["merge", "--squash", head]);
                    git(&["commit", "--message", subject]);
                }
                // GitHub's commits are always new ones, with itself as their committer.
                MergeStyle::Rebase => git(&["-c", "user.name=GitHub", "rebase", "--force-rebase", "HEAD", head]),
            }
        })
    }

    pub(super) fn refuse_pushes(&self, branches: &[String]) {
        let patterns = branches.iter().map(|branch| format!("refs/heads/{branch}")).collect::<Vec<_>>().join("|");
        let script = format!(
            "#!/bin/sh\ncase $1 in {patterns})\n\
            echo \"error: GH006: Protected branch update failed for $1.\"\n\
            echo 'error: Changes must be made through a pull request.'\n\
            exit 1\nesac\n"
        );
        let hook = self.0.join("hooks/update");
        write(&hook, &script);
        fs::set_permissions(hook, fs::Permissions::from_mode(0o755)).expect("an executable hook");
    }

    /// Moves the branch to where `work` leaves a checkout of it.
    fn advance(&self, branch: &str, work: impl FnOnce(&Path)) -> String {
        let folder = scratch_folder();
        let (tree, start) = (folder.path(), self.tip(branch).or_else(|| self.tip("main")).expect("a branch"));
        git(tree, &["clone", "--shared", "--no-checkout", &self.0.to_string_lossy(), "."]);
        git(tree, &["checkout", "--detach", &start]);
        work(tree);
        git(&self.0, &["fetch", &tree.to_string_lossy(), &format!("HEAD:refs/heads/{branch}")]);
        git(tree, &["rev-parse", "HEAD"])
    }

    fn succeeds(&self, arguments: &[&str]) -> bool {
        run(&self.0, arguments).status.success()
    }
}
