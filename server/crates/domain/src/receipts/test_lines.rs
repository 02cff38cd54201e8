//! The lines by which common test frameworks declare a test, or leave one out.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{ChangedFile, Diff};

/// Its group is what names the test. An attribute's test is named by the next line with a bracket.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?mx) ^\s* (?:
            (?: \#\[ (?:\w+::)* (?:rs)?test\b | @(?:Parameterized)?Test\b | \[ (?:Fact|Theory|Test\w*) \b ) .* \n
                (?: \s* [\#@\[] .* \n )* \s* ( [^(\n]+ \( )
          | \#\[cfg\(test\)\] \s* ( mod \s+ \w+ )
          | ( (?: (?:async\s+)? def | func | (?:public\s+)? function ) \s+ [tT]est \w* )
          | (?: it | test ) (?: \.\w+ )* [(\s] \s* ["'`] ( [^"'`\n]+ )
          | ( TEST (?:_[FP])? \( [^)\n]* )
        )"#,
    )
});
static SKIP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) \#\[ (?: ignore | cfg_attr \(.*\b ignore )
        | \b (?: it | test | describe | context | suite ) (?: \.\w+ )* \. (?: skip | only | todo | fixme ) \w* (?: \.\w+ )* \( \D
        | ^ (?: x | f ) (?: it | test | describe | context ) [(\s] \s* ["'`] | ^ (?: skip | pending ) (?: $ | [(\s] \s* ["'] )
        | \b (?: this | t ) \. [sS]kip \w* \( | \b skip: \s* true | \b Skip \s* = | ^ //go:build \s+ ignore
        | \b mark \. (?: skip | xfail ) | \b (?: pytest | unittest ) \. [sS]kip | ^ @ (?: skip | Disabled | Ignore ) | ^ \[Ignore
        | \b (?: skipTest | SkipTest | expectedFailure | markTestSkipped ) \b"#,
    )
});

/// How many more of each test and each skip a change has than before, so that one which only moved counts for nothing.
pub(super) struct TestLines(HashMap<String, i32>);

impl TestLines {
    pub(super) fn of(diff: &Diff) -> Self {
        let mut gained = HashMap::new();
        for (file, patch) in &diff.files {
            for (sign, step) in [('+', 1), ('-', -1)] {
                for key in tests(file, patch, sign).into_iter().chain(skips(file, patch, sign).map(Into::into)) {
                    *gained.entry(key).or_default() += step;
                }
            }
        }
        Self(gained)
    }

    pub(super) fn removes_any(&self, file: &ChangedFile, patch: &str) -> bool {
        tests(file, patch, '-').iter().any(|test| self.0[test] < 0)
    }

    pub(super) fn skips_any(&self, file: &ChangedFile, patch: &str) -> bool {
        skips(file, patch, '+').any(|skip| self.0[skip] > 0)
    }
}

/// The added or the removed ones.
pub(super) fn lines(patch: &str, sign: char) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(move |line| line.strip_prefix(sign)).map(str::trim)
}

/// Those that the patch shows of the new or the old file, changed or not.
fn tests(file: &ChangedFile, patch: &str, sign: char) -> Vec<String> {
    let side = patch.lines().filter(|_| is_code(file)).filter_map(|line| line.strip_prefix([sign, ' ']));
    let side: String = side.flat_map(|line| [line, "\n"]).collect();
    DECLARATION
        .captures_iter(&side)
        .filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str().into()))
        .collect()
}

fn skips<'a>(file: &ChangedFile, patch: &'a str, sign: char) -> impl Iterator<Item = &'a str> + use<'a> {
    lines(if is_code(file) { patch } else { "" }, sign).filter(|line| SKIP.is_match(line))
}

fn is_code(file: &ChangedFile) -> bool {
    !file.path.ends_with(".md")
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a valid literal")
}
