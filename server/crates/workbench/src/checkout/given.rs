//! The untracked files that a workspace gives its commands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use secrecy::{ExposeSecret, SecretString};

use super::Tree;
use super::extras::{Extras, List, Tracked};
use crate::Result;
use crate::disk::Scratch;
use crate::spot::Spot;

type Given = BTreeMap<String, SecretString>;

impl Tree {
    /// Puts these files in place, and takes away any others that were given before. Runs no git if all is as it should be.
    pub(super) async fn give(&self, files: &Given) -> Result<()> {
        let (_turn, given) = (self.furnishing.lock().await, files.clone());
        if self.with_extras(move |extras| extras.are_given(&given)).await? {
            return Ok(());
        }
        let (tracked, given, scratch) = (self.tracked().await?, files.clone(), self.scratch_folder());
        self.with_extras(move |extras| extras.give(given, &tracked, &Scratch::new(&scratch)?)).await
    }
}

impl Extras {
    fn are_given(&self, files: &Given) -> io::Result<bool> {
        let listed = self.read(List::Given)?.iter().eq(files.keys().map(Path::new));
        Ok(listed && files.iter().all(|(path, content)| self.holds(path, content)))
    }

    fn give(&self, mut files: Given, tracked: &Tracked, scratch: &Scratch) -> io::Result<()> {
        files.retain(|path, _| !tracked.collides_with(Path::new(path)));
        let paths: Vec<_> = files.keys().map(PathBuf::from).collect();
        self.clear(List::Given, &paths, tracked, scratch.path())?;
        self.write(List::Given, &paths)?;
        for (index, (path, content)) in files.iter().enumerate() {
            if !self.holds(path, content)
                && let Some(spot) = Spot::make(&self.root, Path::new(path))?
            {
                let draft = scratch.path().join(index.to_string());
                fs::write(&draft, content.expose_secret())?;
                spot.replace_with(&draft)?;
            }
        }
        self.tell_commands()
    }

    fn holds(&self, path: &str, content: &SecretString) -> bool {
        let (spot, content) = (Spot::find(&self.root, Path::new(path)).ok().flatten(), content.expose_secret());
        spot.and_then(|spot| spot.read(content.len() as u64 + 1)).is_some_and(|found| found == content.as_bytes())
    }
}
