//! What the fakes emit, judged by code that others wrote. These need what `bin/test` installs, and it runs them.

mod bolt;
mod types;
mod webhooks;

use std::path::{Path, PathBuf};
use std::process::Stdio;

use muster_testkit::{File, Mode, Person, Sent, within};
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

fn script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../end2end/counterparts").join(name)
}

/// Runs with no environment but the path.
fn command(program: &str, name: &str) -> Command {
    let mut command = Command::new(program);
    command.arg(script(name)).env_clear().env("PATH", env!("PATH")).stdout(Stdio::piped()).kill_on_drop(true);
    command
}

/// Gives a script JSON, and returns the JSON that it prints.
async fn judge(program: &str, name: &str, input: &Value) -> Value {
    let mut child = command(program, name).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.to_string().as_bytes()).await.unwrap();
    let output = within(name, child.wait_with_output()).await.unwrap();
    assert!(output.status.success(), "{name} ended with {}", output.status);
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Does all that a person can, in every kind of conversation. The card has a button labelled Approve.
fn do_everything(mode: Mode, person: &Person, card: &Sent) {
    let mut places = vec![person.clone()];
    if mode.has_threads() {
        places.extend([person.in_group(-1), person.in_group(-1).in_topic(100)]);
    }
    let mut files = vec![File::text("notes.txt", "Content"), File::image(), File::voice("Hello")];
    files.extend((mode.platform() != "slack").then(File::sticker));
    for person in places {
        person.edit(&person.say("Grüße <&> 🦀"), "Hello");
        person.mention("Hello");
        person.reply(card, "Yes");
        person.command("status");
        person.press_on(card, "Approve");
        files.iter().for_each(|file| drop(person.send_file(file, "")));
        person.send_file(&files[0], "A caption");
        person.make_noise();
    }
}
