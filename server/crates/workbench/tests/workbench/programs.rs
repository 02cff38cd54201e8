use muster_workbench::{Access, Command, Ending, Program, Started};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use crate::world::{World, run, secrets};

fn program(script: &str) -> Program {
    Program { command: Command::new(script), login: secrets(&[(".tool/auth", "made-up")]), folders: Vec::new() }
}

async fn output_of(mut started: Started) -> String {
    let mut output = String::new();
    started.output.read_to_string(&mut output).await.unwrap();
    output.trim_end().into()
}

#[tokio::test]
async fn its_home_has_its_login_and_the_checkouts_caches_and_is_its_own() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    run(&checkout, "mkdir ~/.cargo ~/.tool; echo cached > ~/.cargo/crate; echo planted > ~/.tool/auth").await;
    let reading = program("cat ~/.cargo/crate ~/.tool/auth; touch ~/.history");
    assert_eq!(output_of(checkout.start(&reading).await.unwrap()).await, "cached\nmade-up");
    assert_eq!(run(&checkout, "ls -A ~; cat ~/.tool/auth").await, ".cargo\n.tool\nplanted");

    let mut judge = program("ls -A ~; touch app.txt || echo refused");
    judge.command.access = Access::ReadOnly;
    assert_eq!(output_of(checkout.start(&judge).await.unwrap()).await, ".tool\nrefused");
}

#[tokio::test]
async fn its_input_stays_open_and_its_relay_leads_to_the_server() {
    let world = World::new().await;
    let Started { mut process, mut input, output, calls, .. } =
        world.workbench.start(&program(r#"sh -c "$MUSTER_TOOLS"; echo Goodbye >&2; exit 3"#)).await.unwrap();
    input.write_all(b"ping\n").await.unwrap();

    let mut call = BufReader::new(calls.accept().await.unwrap().0).lines();
    assert_eq!(call.next_line().await.unwrap().unwrap(), "ping");
    call.into_inner().write_all(b"pong\n").await.unwrap();
    let mut lines = BufReader::new(output).lines();
    assert_eq!((lines.next_line().await.unwrap(), lines.next_line().await.unwrap()), (Some("pong".into()), None));
    let exit = process.stop().await;
    assert_eq!((exit.ending, exit.last_words.as_str()), (Ending::Exited(3), "Goodbye"));
}
