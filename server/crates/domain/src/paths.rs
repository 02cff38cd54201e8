//! Paths and globs, as people write them for the files of a task, a stage or the low-risk list.
//!
//! A plain path covers itself and all beneath it. `*` and `?` stay within a name, `**` crosses folders, and `{a,b}`
//! is either. A glob without a slash holds at any depth. Brackets are plain, as in `app/[id]/page.tsx`.

use crate::input::{Field, within_limit};
use crate::{Error, Result};

const MAX_PATTERNS: usize = 500;
const MAX_ALTERNATIVES: usize = 16;
const WILDCARDS: [char; 2] = ['*', '?'];

#[derive(Clone, Debug)]
pub struct Pattern(Vec<Glob>);

/// One alternative of a pattern.
#[derive(Clone, Debug)]
struct Glob {
    segments: Vec<Segment>,
    /// Its last name has no wildcard.
    ends_plainly: bool,
    /// Such as `src/cart.rs`, which is a folder only in theory.
    looks_like_file: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Segment {
    AnyFolders,
    Name(Vec<Token>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token {
    AnyRun,
    AnyOne,
    Plain(char),
}

impl Pattern {
    pub fn new(pattern: &str) -> Self {
        Self(alternatives(pattern).iter().take(MAX_ALTERNATIVES).map(|glob| Glob::new(glob)).collect())
    }

    pub fn all(patterns: &[impl AsRef<str>]) -> Self {
        Self(patterns.iter().flat_map(|pattern| Self::new(pattern.as_ref()).0).collect())
    }

    /// Whether it names the file, or a folder above it.
    pub fn covers(&self, path: &str) -> bool {
        self.matches(path, |_| true)
    }

    /// Like [`Self::covers`], but a name with a wildcard is never taken for a folder. For where too much is the danger.
    pub fn covers_plainly(&self, path: &str) -> bool {
        self.matches(path, |glob| glob.ends_plainly)
    }

    /// Whether some path is covered by both.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().any(|one| other.0.iter().any(|other| paths_meet(&one.reach(other), &other.reach(one))))
    }

    fn matches(&self, path: &str, descends: impl Fn(&Glob) -> bool) -> bool {
        let path: Vec<_> =
            path.split('/').map(|name| Segment::Name(name.chars().map(Token::Plain).collect())).collect();
        self.0.iter().any(|glob| paths_meet(&glob.extended(descends(glob)), &path))
    }
}

/// Patterns in their usual spelling, each once.
pub(crate) fn cleaned(field: &'static str, patterns: &[String]) -> Result<Vec<String>> {
    within_limit(field, patterns.len(), MAX_PATTERNS)?;
    let mut all = Vec::new();
    for given in patterns.iter().filter(|given| !given.trim().is_empty()) {
        let given = Field { name: field, label: "path", max_chars: 1000 }.required(given)?.replace('\\', "/");
        let names: Vec<_> = given.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        let fault = if names.is_empty() {
            Some("names no path. For all files, write **")
        } else if names.contains(&"..") {
            Some("leaves the repository")
        } else if alternatives(&given).iter().any(|one| one.contains(", ")) {
            Some("looks like several paths. Give each by itself, or write ? for the space in a name")
        } else if given.starts_with('!') {
            Some("starts with !, but paths cannot be left out that way")
        } else {
            (alternatives(&given).len() > MAX_ALTERNATIVES).then_some("has too many alternatives")
        };
        if let Some(fault) = fault {
            return Err(Error::invalid(field, format!("{given:?} {fault}.")));
        }
        let (joined, rooted) = (names.join("/"), given.starts_with('/') || given.starts_with("./"));
        let pattern = match (floats(&joined), given.ends_with('/') && names[names.len() - 1].contains(WILDCARDS)) {
            (true, true) if !rooted => format!("**/{joined}/*/**"),
            (_, true) => format!("{joined}/*/**"),
            (true, false) if rooted => format!("/{joined}"),
            _ => joined,
        };
        if !all.contains(&pattern) {
            all.push(pattern);
        }
    }
    Ok(all)
}

/// What every path that the pattern covers starts with, if that path is written with a slash at its end.
pub(crate) fn stem(pattern: &str) -> String {
    let plain = pattern.split('/').take_while(|name| !name.contains(['*', '?', '{']));
    plain.filter(|name| !name.is_empty()).map(|name| format!("{name}/")).collect()
}

impl Glob {
    fn new(glob: &str) -> Self {
        let token = |c| match c {
            '*' => Token::AnyRun,
            '?' => Token::AnyOne,
            plain => Token::Plain(plain),
        };
        // In `src/**.ts` too, the two stars cross folders.
        let segments = |name: &str| {
            let folders = name.starts_with("**").then_some(Segment::AnyFolders);
            folders.into_iter().chain((name != "**").then(|| Segment::Name(name.chars().map(token).collect())))
        };
        let names = glob.split('/').filter(|name| !name.is_empty());
        let last = names.clone().next_back().unwrap_or_default();
        let looks_like_file = last.trim_start_matches('.').contains('.');
        Self {
            segments: floats(glob).then_some(Segment::AnyFolders).into_iter().chain(names.flat_map(segments)).collect(),
            ends_plainly: !last.contains(WILDCARDS),
            looks_like_file,
        }
    }

    /// Without this, `**/*.md` would clash with `cart.rs`, by way of `cart.rs/notes.md`.
    fn reach(&self, against: &Self) -> Vec<&Segment> {
        self.extended(!(self.looks_like_file && against.segments.contains(&Segment::AnyFolders)))
    }

    fn extended(&self, beneath: bool) -> Vec<&Segment> {
        self.segments.iter().chain(beneath.then_some(&Segment::AnyFolders)).collect()
    }
}

fn floats(glob: &str) -> bool {
    glob.contains(WILDCARDS) && !glob.contains('/')
}

/// With its braces spelled out. It stops once there are too many.
fn alternatives(pattern: &str) -> Vec<String> {
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = pending.pop().filter(|_| done.len() <= MAX_ALTERNATIVES) {
        let braces = pattern.match_indices('}').find_map(|(close, _)| Some((pattern[..close].rfind('{')?, close)));
        match braces {
            Some((open, close)) => pending.extend(
                pattern[open + 1..close]
                    .split(',')
                    .map(|choice| [&pattern[..open], choice.trim(), &pattern[close + 1..]].concat()),
            ),
            None => done.push(pattern),
        }
    }
    done
}

fn paths_meet(one: &[&Segment], other: &[impl std::borrow::Borrow<Segment>]) -> bool {
    let other: Vec<_> = other.iter().map(|segment| segment.borrow()).collect();
    meet(one, &other, &&Segment::AnyFolders, |one, other| match (one, other) {
        (Segment::Name(one), Segment::Name(other)) => {
            meet(one, other, &Token::AnyRun, |one, other| one == other || [one, other].contains(&&Token::AnyOne))
        }
        _ => true,
    })
}

/// Whether one sequence fits both patterns, in which `run` stands for any number of items.
fn meet<T: PartialEq>(one: &[T], other: &[T], run: &T, agree: impl Fn(&T, &T) -> bool) -> bool {
    // For the items of `one` so far, how many of `other` they can be in step with.
    let mut reached = vec![false; other.len() + 1];
    reached[0] = true;
    for ours in one.iter().map(Some).chain([None]) {
        let mut next = vec![false; other.len() + 1];
        for index in 0..=other.len() {
            let theirs = other.get(index);
            if reached[index] && (ours == Some(run) || theirs == Some(run)) {
                // The run either ends here, or takes in the other's item.
                next[index] = true;
                if theirs.is_some() {
                    reached[index + 1] = true;
                }
            } else if reached[index] && ours.zip(theirs).is_some_and(|(ours, theirs)| agree(ours, theirs)) {
                next[index + 1] = true;
            }
        }
        if ours.is_some() {
            reached = next;
        }
    }
    reached[other.len()]
}
