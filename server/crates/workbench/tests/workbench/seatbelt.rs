//! What Seatbelt is asked for. A script that records its arguments, and confines nothing, stands in for `sandbox-exec`.

use std::fs;

use muster_workbench::{Access, Command, Host, Hosts, Network, Policy, SandboxError, Work, Workbench};

use crate::world::{World, host, secrets, write};

const DATA: &str = r#"data") (allow default"#;

#[tokio::test]
async fn the_profile_denies_by_default_and_names_paths_only_by_parameter() {
    let world = World::new().await;
    let command = Command { variables: secrets(&[("A", "canary")]), ..Command::new("[ $A ]") };
    let (profile, rules) = asked(&world, &command).await;
    assert!(profile.contains("(version 1)\n(deny default)\n") && !profile.contains("allow default"));
    assert_eq!(profile.matches('(').count(), profile.matches(')').count());
    assert!(!profile.contains("network") && !fs::read_to_string(world.path("arguments")).unwrap().contains("canary"));

    let place =
        |rule: &str| rules.iter().position(|found| found == rule).unwrap_or_else(|| panic!("{rule}: {rules:#?}"));
    assert!(place("(deny file-read* (subpath home))") < place("(allow file-read* (subpath home/.cargo/bin))"));
    assert!(
        place("(deny file-read* (subpath DATA))")
            < place("(allow file-read* (subpath DATA/workbench/checkouts/task/git))")
    );
    let writable: Vec<_> = rules.iter().filter(|rule| rule.starts_with("(allow file-read* file-write*")).collect();
    assert_eq!(writable.len(), 3);
    assert!(writable.iter().zip(["task/files))", "task/home))", "/tmp))"]).all(|(rule, end)| rule.ends_with(end)));
}

#[tokio::test]
async fn the_profile_follows_the_command_s_access_and_opens_only_the_proxy_s_port() {
    let world = World::new().await;
    let network = Network::Proxied(Policy { hosts: Hosts::Named(Vec::new()), private: Vec::new() });
    let command =
        Command { network, access: Access::ReadOnly, ..Command::new("printf %s ${HTTPS_PROXY##*:} > ~/port") };
    let (profile, rules) = asked(&world, &command).await;
    let port = fs::read_to_string(world.path(DATA).join("workbench/checkouts/task/home/port")).unwrap();
    let network: Vec<_> = profile.lines().filter(|line| line.contains("network")).collect();
    assert_eq!(network, [format!(r#"(allow network-outbound (remote tcp "localhost:{port}"))"#)]);
    assert!(!rules.iter().any(|rule| rule.contains("file-write*") && rule.ends_with("task/files))")));
}

#[tokio::test]
async fn the_self_test_catches_a_seatbelt_that_does_not_confine() {
    let world = World::new().await;
    assert!(matches!(workbench(&world).await.sandbox().self_test().await, Err(SandboxError::Leaks(_))));
}

async fn workbench(world: &World) -> Workbench {
    let (program, home) = (world.path("sandbox-exec"), world.path("home"));
    let record = format!(r#"printf '%s\0' "$@" > {}"#, world.path("arguments").display());
    write(
        &world.path("script"),
        &format!("#!/bin/sh\n{record}\nuntil [ \"$1\" = -- ]; do shift; done; shift; exec \"$@\""),
    );
    write(&home.join(".cargo/bin/cargo"), "");
    world.sh("install ../script ../sandbox-exec");
    let path = format!("{}/.cargo/bin:{}", home.display(), host().path.display()).into();
    Workbench::open(&world.path(DATA), Host { path, home: Some(home), seatbelt: Some(program), ..host() })
        .await
        .unwrap()
}

/// The profile, and those of its rules that take a path, with that filled in and shortened.
async fn asked(world: &World, command: &Command) -> (String, Vec<String>) {
    let repository = workbench(world).await.repository(&world.project.to_str().unwrap().parse().unwrap());
    let checkout = repository.checkout("task", &Work::new(repository.fetch().await.unwrap().commit)).await.unwrap();
    assert!(checkout.run(command).await.unwrap().succeeded());
    let arguments = fs::read_to_string(world.path("arguments")).unwrap();
    let profile = arguments.strip_prefix("-p\0").unwrap().split('\0').next().unwrap();
    let fill = |(name, path): (&str, &str)| {
        let parameter = format!("(param \"{name}\")");
        let path = path.replace(world.path("").to_str().unwrap(), "").replace(DATA, "DATA");
        profile.lines().find(|line| line.contains(&parameter)).unwrap().replace(&parameter, &path)
    };
    let parameters = arguments.split('\0').filter_map(|argument| argument.strip_prefix("-D")?.split_once('='));
    (profile.to_owned(), parameters.map(fill).collect())
}
