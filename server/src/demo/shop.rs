//! The demo's repository, and the changes to it that the script knows.

use std::path::Path;

use anyhow::{Context, ensure};
use tokio::fs;
use tokio::process::Command;

pub(super) const NAME: &str = "shop";
pub(super) const CHECK: &str = "sh check.sh";

/// One task, and how the scripted coder does it.
pub(super) struct Play {
    pub(super) title: &'static str,
    pub(super) description: &'static str,
    pub(super) path: &'static str,
    /// What the coder asks a person before it begins.
    pub(super) question: Option<&'static str>,
    pub(super) first: Draft,
    /// For a first draft that fails the check: a part of the check's complaint, and the answer to it.
    pub(super) mend: Option<(&'static str, Draft)>,
}

pub(super) struct Draft {
    pub(super) content: &'static str,
    pub(super) summary: &'static str,
}

pub(super) const PLAYS: [&Play; 5] = [&HOURS, &TEA, &HOLIDAY, &SOUP, &GREETING];

pub(super) const HOURS: Play = Play {
    title: "Fix the typo in the opening hours",
    description: "One day is misspelled in `hours.txt`.",
    path: "hours.txt",
    question: None,
    first: Draft {
        content: "Monday to Friday: 8 to 18\nSaturday: 9 to 14\n",
        summary: "Corrected *Saterday* to *Saturday* in `hours.txt`.",
    },
    mend: None,
};

pub(super) const TEA: Play = Play {
    title: "Add tea to the price list",
    description: "A cup of tea costs two and a half.",
    path: "prices.txt",
    question: None,
    first: Draft { content: "bread 3.20\ncoffee 2.80\nmilk 1.10\ntea 2,50\n", summary: "Added tea to `prices.txt`." },
    mend: Some((
        "tea: 2,50 is not a price",
        Draft {
            content: "bread 3.20\ncoffee 2.80\nmilk 1.10\ntea 2.50\n",
            summary: "Added tea to `prices.txt` at 2.50. My first try had a decimal comma, which the check caught.",
        },
    )),
};

pub(super) const HOLIDAY: Play = Play {
    title: "Put up a notice for the holiday",
    description: "We are closed on 1 May. Assign this task to the coder to see it done.",
    path: "notices.txt",
    question: None,
    first: Draft {
        content: "We take cards.\nWe are closed on 1 May.\n",
        summary: "Added the closing day to `notices.txt`.",
    },
    mend: None,
};

pub(super) const SOUP: Play = Play {
    title: "Announce the soup of the day",
    description: "The board in `specials.txt` is empty.",
    path: "specials.txt",
    question: Some(
        "Should the board name **one soup**, or send people to the counter? *(Scripted: any answer will do.)*",
    ),
    first: Draft {
        content: "Ask us for the soup of the day.\n",
        summary: "Put a line about the soup in `specials.txt`.",
    },
    mend: None,
};

pub(super) const GREETING: Play = Play {
    title: "Make the greeting friendlier",
    description: "The sign in `greeting.txt` should make people feel welcome.",
    path: "greeting.txt",
    question: None,
    first: Draft {
        content: "Welcome! Come in, it is good to see you.\n",
        summary: "Replaced the curt sign in `greeting.txt` with a welcome.",
    },
    mend: None,
};

const FILES: [(&str, &str); 6] = [
    ("specials.txt", ""),
    ("greeting.txt", "State your business.\n"),
    ("hours.txt", "Monday to Friday: 8 to 18\nSaterday: 9 to 14\n"),
    ("notices.txt", "We take cards.\n"),
    ("prices.txt", "bread 3.20\ncoffee 2.80\nmilk 1.10\n"),
    ("check.sh", CHECK_SCRIPT),
];

const CHECK_SCRIPT: &str = r#"test -s greeting.txt || { echo "The greeting is empty."; exit 1; }
while read -r item price; do
    case $price in
        [0-9].[0-9][0-9] | [0-9][0-9].[0-9][0-9]) echo "ok $item" ;;
        *) echo "$item: $price is not a price. Write it like 1.25."; exit 1 ;;
    esac
done < prices.txt
echo "All signs are in order."
"#;

pub(super) async fn create(folder: &Path) -> anyhow::Result<()> {
    fs::create_dir(folder).await?;
    for (path, content) in FILES {
        fs::write(folder.join(path), content).await?;
    }
    git(folder, &["init", "--initial-branch=main"]).await?;
    git(folder, &["add", "."]).await?;
    git(folder, &["commit", "--message=Open the shop"]).await
}

/// Without the visitor's own git settings, which may sign commits or run hooks.
async fn git(folder: &Path, arguments: &[&str]) -> anyhow::Result<()> {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=Muster", "-c", "user.email=muster@localhost"]).args(arguments).current_dir(folder);
    git.env_clear().env("GIT_CONFIG_NOSYSTEM", "1").envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    let done = git.output().await.context("The demo needs git, which cannot be started")?;
    ensure!(done.status.success(), "git cannot make the demo's repository: {}", String::from_utf8_lossy(&done.stderr));
    Ok(())
}
