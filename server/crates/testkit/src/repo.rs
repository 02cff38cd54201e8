use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// Where the programs under test, and the commands that they run, are looked up.
pub(crate) const PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// A git repository whose branch is `main`. It is deleted on drop.
pub struct Repo {
    _root: TempDir,
    path: PathBuf,
    /// Where commits are made. For a remote, a clone on the side.
    tree: PathBuf,
}

impl Repo {
    /// A bare repository with these `(path, content)` files in one commit. Without files it has no commit.
    pub fn remote(files: &[(&str, &str)]) -> Self {
        let root = scratch_folder();
        git(root.path(), &["init", "--bare", "--initial-branch=main", "remote.git"]);
        Self::seeded(root.path().join("remote.git"), root, files)
    }

    /// A folder with a working tree, like a project that someone has checked out.
    pub fn folder(files: &[(&str, &str)]) -> Self {
        let root = scratch_folder();
        Self::seeded(root.path().join("project"), root, files)
    }

    /// What a workspace takes as its `repoUrl`: a `file://` URL for a remote, a path for a folder.
    pub fn url(&self) -> String {
        format!("{}{}", if self.is_remote() { "file://" } else { "" }, self.path.display())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The commit at the tip of `main`.
    pub fn head(&self) -> String {
        self.git(&["rev-parse", "main"])
    }

    /// A file as committed on `main`.
    pub fn file(&self, path: &str) -> Option<String> {
        let output = run(&self.path, &["cat-file", "blob", &format!("main:{path}")]);
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// The paths on `main`, sorted.
    pub fn files(&self) -> Vec<String> {
        self.git(&["ls-tree", "-rz", "--name-only", "main"]).split_terminator('\0').map(Into::into).collect()
    }

    /// The subjects of the commits on `main`, newest first.
    pub fn subjects(&self) -> Vec<String> {
        self.git(&["log", "--format=%s", "main"]).lines().map(Into::into).collect()
    }

    /// Commits these files to `main`, as a colleague would, and returns the commit.
    pub fn commit(&self, subject: &str, files: &[(&str, &str)]) -> String {
        if self.is_remote() && !self.git(&["branch", "--list", "main"]).is_empty() {
            git(&self.tree, &["fetch", &self.url(), "main"]);
            git(&self.tree, &["reset", "--hard", "FETCH_HEAD"]);
        }
        let mut add = vec!["add", "--force", "--"];
        for (path, content) in files {
            write(&self.tree.join(path), content);
            add.push(path);
        }
        git(&self.tree, &add);
        git(&self.tree, &["commit", "--allow-empty", "--message", subject]);
        if self.is_remote() {
            git(&self.tree, &["push", &self.url(), "main"]);
        }
        self.head()
    }

    /// Changes a file in a folder's working tree without committing it.
    pub fn edit(&self, path: &str, content: &str) {
        write(&self.working_tree().join(path), content);
    }

    /// A file as it is in a folder's working tree.
    pub fn on_disk(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.working_tree().join(path)).ok()
    }

    /// Runs git in the repository and returns what it printed, without the last line break.
    pub fn git(&self, arguments: &[&str]) -> String {
        git(&self.path, arguments)
    }

    fn seeded(path: PathBuf, root: TempDir, files: &[(&str, &str)]) -> Self {
        git(root.path(), &["init", "--initial-branch=main", "project"]);
        let repo = Self { path, tree: root.path().join("project"), _root: root };
        if !files.is_empty() {
            repo.commit("Start", files);
        }
        repo
    }

    fn is_remote(&self) -> bool {
        self.path != self.tree
    }

    fn working_tree(&self) -> &Path {
        assert!(!self.is_remote(), "a remote has no working tree: use Repo::folder");
        &self.tree
    }
}

/// Outside `/tmp`, which may be held in memory, and which even a sandbox that hides nothing else replaces.
pub(crate) fn scratch_folder() -> TempDir {
    TempDir::with_prefix_in("muster-test-", "/var/tmp").expect("a temporary folder in /var/tmp")
}

pub(crate) fn write(path: &Path, content: &str) {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content));
    written.unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
}

pub(crate) fn git(folder: &Path, arguments: &[&str]) -> String {
    let output = run(folder, arguments);
    assert!(output.status.success(), "git {arguments:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned()
}

pub(crate) fn run(folder: &Path, arguments: &[&str]) -> Output {
    Command::new("git")
        .args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"])
        .args(arguments)
        .current_dir(folder)
        .env_clear()
        .envs([("PATH", PATH), ("GIT_CONFIG_NOSYSTEM", "1")])
        .output()
        .expect("git to be installed")
}
