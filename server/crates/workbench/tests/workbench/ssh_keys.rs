//! Against a real sshd, which ssh starts for each connection, so that nothing listens.

use std::fs;

use muster_workbench::{Credential, Error, Host, Published, Repository, Source, Workbench};

use crate::world::{World, host, write};

const KNOWN_HOSTS: &str = "data/workbench/known_hosts";

#[tokio::test]
async fn only_a_whole_private_key_without_a_passphrase_is_taken_and_only_for_ssh() {
    let world = World::new().await;
    let key = new_key(&world, "plain", "-t ed25519");
    let cases = [
        ("https://h.test/a", key.clone(), "needs an ssh address"),
        ("/srv/a", key.clone(), "needs an ssh address"),
        ("h:a", world.sh("cat ../plain.pub"), "not the .pub file"),
        ("h:a", key[..200].to_owned(), "END line"),
        ("h:a", key.replacen("AAAA", "…", 1), "damaged"),
        ("h:a", new_key(&world, "locked", "-t ed25519 -N secret"), "passphrase"),
        ("h:a", new_key(&world, "pem", "-t ecdsa -m PEM -N secret"), "passphrase"),
        ("h:a", new_key(&world, "pkcs", "-t ecdsa -m PKCS8 -N secret"), "passphrase"),
    ];
    for (address, key, cause) in cases {
        let error = address.parse::<Source>().unwrap().with_credential(Credential::SshKey(key.into())).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[tokio::test]
async fn a_key_works_however_it_was_pasted_and_is_left_nowhere() {
    let (mut world, workbench) = served().await;
    let (key, pem) = (new_key(&world, "key", "-t ed25519"), new_key(&world, "pem", "-t ecdsa -m PEM"));
    world.sh("cat ../key.pub ../pem.pub > ../authorized");
    for pasted in [format!("\n  {}  ", key.replace('\n', "\r\n  ")), key.replace('\n', " "), pem] {
        world.repository = open(&world, &workbench, &pasted);
        world.repository.fetch().await.unwrap();
    }
    let (target, commit) = world.submit("echo four >> app.txt").await;
    assert_eq!(world.repository.publish(&target, &commit).await.unwrap(), Published::Landed);
    assert_eq!(world.sh("grep -rl 'PRIVATE KEY' ../data || true"), "");

    let stranger = open(&world, &workbench, &new_key(&world, "stranger", "-t ed25519")).fetch().await;
    assert!(matches!(stranger, Err(Error::Denied { .. })), "{stranger:?}");
}

#[tokio::test]
async fn a_host_is_remembered_and_refused_once_its_key_changes() {
    let (world, workbench) = served().await;
    let repository = open(&world, &workbench, &new_key(&world, "key", "-t ed25519"));
    world.sh("cp ../key.pub ../authorized");
    repository.fetch().await.unwrap();
    assert!(!world.path("my %h home/.ssh/known_hosts").exists());

    new_key(&world, "host", "-t ed25519");
    assert!(matches!(repository.fetch().await, Err(Error::HostKeyChanged { .. })));
    fs::rename(world.path(KNOWN_HOSTS), world.path("my %h home/.ssh/known_hosts")).unwrap();
    assert!(matches!(repository.fetch().await, Err(Error::HostKeyChanged { .. })));
    assert!(!world.path(KNOWN_HOSTS).exists());
}

async fn served() -> (World, Workbench) {
    let world = World::bare("").await;
    new_key(&world, "host", "-t ed25519");
    let (root, home) = (world.path(""), world.path("my %h home"));
    let root = root.display();
    let settings =
        format!("HostKey {root}host\nAuthorizedKeysFile {root}authorized\nStrictModes no\nPermitUserRC no\n");
    write(&world.path("sshd_config"), &settings);
    // Run by root, sshd needs an empty folder that only its service would make.
    let sshd = format!("bwrap --dev-bind / / --tmpfs /run --dir /run/sshd /usr/sbin/sshd -i -f {root}sshd_config");
    write(&home.join(".ssh/config"), &format!("ProxyCommand {sshd}\n"));

    let mut host = Host { home: Some(home.clone()), ..host() };
    host.remote_variables.push(("GIT_SSH_COMMAND", format!("ssh -F '{}/.ssh/config'", home.display()).into()));
    let workbench = Workbench::open(&world.path("data"), host).await.unwrap();
    (world, workbench)
}

fn new_key(world: &World, name: &str, options: &str) -> String {
    world.sh(&format!("cd ..; rm -f {name}; ssh-keygen -q -N '' {options} -f {name}; cat {name}"))
}

fn open(world: &World, workbench: &Workbench, key: &str) -> Repository {
    let source: Source = format!("git.test:{}", world.path("remote.git").display()).parse().unwrap();
    workbench.repository(&source.with_credential(Credential::SshKey(key.into())).unwrap())
}
