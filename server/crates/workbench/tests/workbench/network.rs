//! Rules about addresses are tested without traffic. All traffic goes to listeners that the tests start on loopback.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use muster_workbench::{
    Command, Confinement, Ending, HostPattern, Hosts, Network, Outcome, Policy, Refusal, Refused, Work, Workbench,
};
use proptest::prelude::*;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use crate::world::{World, host, seeded, write};

const PUBLIC: IpAddr = IpAddr::V4(Ipv4Addr::new(93, 184, 216, 34));
/// Sends the file `request` to the proxy, and prints the answer.
const CLIENT: &str = r#"bash -c 'exec 3<>/dev/tcp/127.0.0.1/${HTTPS_PROXY##*:}; cat request >&3; cat <&3'"#;

#[test]
fn a_pattern_has_one_spelling_and_a_bad_one_says_why() {
    for (text, spelling) in
        [(" Example.COM. ", "example.com"), ("*.a.io:80", "*.a.io:80"), ("[0::1]:5", "[::1]:5"), ("[::1]", "[::1]")]
    {
        assert_eq!(text.parse::<HostPattern>().unwrap().to_string(), spelling);
    }
    let bad = [
        ("https://a.io", "scheme"),
        ("a.io:0", "port"),
        ("a.io:", "port"),
        ("fd00::1", "brackets"),
        ("*.10.0.0.1", "only a domain"),
        ("*", "neither"),
        ("a.*.io", "neither"),
        ("me@a.io", "neither"),
        ("", "neither"),
    ];
    for (text, cause) in bad {
        assert!(text.parse::<HostPattern>().unwrap_err().to_string().contains(cause), "{text}");
    }
}

#[test]
fn only_named_hosts_are_allowed() {
    let policy = Policy { hosts: Hosts::Named(patterns(&["a.io", "*.b.io", "c.io:443"])), private: Vec::new() };
    for (host, port) in [("a.io", 80), ("A.IO.", 443), ("x.b.io", 443), ("x.y.b.io", 443), ("c.io", 443)] {
        assert_eq!(policy.judge(host, port, PUBLIC), Ok(()), "{host}");
    }
    for (host, port) in [("x.a.io", 443), ("b.io", 443), ("xb.io", 443), ("a.io.x.io", 443), ("c.io", 22)] {
        assert_eq!(policy.judge(host, port, PUBLIC), Err(Refusal::NotNamed), "{host}");
    }
}

#[test]
fn only_an_admin_s_hosts_may_have_an_address_that_is_not_public() {
    let policy = Policy { hosts: Hosts::Any, private: patterns(&["mirror.corp:443"]) };
    let special = "0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.168.0.1 198.19.0.1 224.0.0.1 \
        255.255.255.255 :: ::1 ::10.0.0.1 64:ff9b:1::1 2001::1 2001:db8::1 fd00::1 fe80::1 fec0::1 ff02::1";
    for address in special.split(' ').map(|address| address.parse().unwrap()) {
        assert_eq!(policy.judge("a.io", 443, address), Err(Refusal::NotPublic), "{address}");
        assert_eq!(policy.judge("mirror.corp", 22, address), Err(Refusal::NotPublic), "{address}");
        assert_eq!(policy.judge("mirror.corp", 443, address), Ok(()), "{address}");
    }
    for address in ["100.128.0.1", "172.32.0.1", "223.1.1.1", "2001:4860::1", "2a04:4e42::1"] {
        assert_eq!(policy.judge("a.io", 443, address.parse().unwrap()), Ok(()), "{address}");
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn an_ipv4_address_is_judged_alike_inside_an_ipv6_one(bits: u32) {
        let policy = Policy { hosts: Hosts::Any, private: Vec::new() };
        let plain = policy.judge("a.io", 443, IpAddr::V4(bits.into()));
        let bits = u128::from(bits);
        for wrapped in [0xffff << 32 | bits, 0x64_ff9b << 96 | bits, 0x2002 << 112 | bits << 80] {
            prop_assert_eq!(policy.judge("a.io", 443, IpAddr::V6(wrapped.into())), plain);
        }
    }

    #[test]
    fn a_pattern_is_read_back_as_it_is_written(text in r"(\*\.)?[a-cA1é.:\[\]*_-]{0,8}(:[0-9]{1,5})?") {
        if let Ok(pattern) = text.parse::<HostPattern>() {
            prop_assert_eq!(pattern.to_string().parse(), Ok(pattern));
        }
    }
}

#[tokio::test]
async fn a_plain_request_is_forwarded_without_what_was_meant_for_the_proxy() {
    for confinement in [Confinement::Sandboxed, Confinement::Unconfined] {
        let (listener, address) = listen().await;
        let request =
            format!("GET http://{address}/a?b HTTP/1.1\r\nHost: other\r\nProxy-Connection: x\r\nAccept: y\r\n\r\n");
        let (outcome, head) = tokio::join!(ask(listed(&address), confinement, &request), answer(&listener));
        assert_eq!(head, format!("GET /a?b HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\nAccept: y\r\n\r\n"));
        assert_eq!((outcome.output.as_str(), outcome.refused), ("answer", Vec::new()));
    }
}

#[tokio::test]
async fn a_tunnel_carries_bytes_both_ways() {
    let (listener, address) = listen().await;
    let address = address.replace("127.0.0.1", "localhost");
    let request = format!("CONNECT {address} HTTP/1.1\r\n\r\nhello\r\n\r\n");
    let (outcome, heard) = tokio::join!(ask(listed(&address), Confinement::Sandboxed, &request), answer(&listener));
    assert_eq!([heard, outcome.output], ["hello\r\n\r\n", "HTTP/1.1 200 Connection established\r\n\r\nanswer"]);
}

#[tokio::test]
async fn a_refusal_says_why_and_is_listed() {
    let (listener, _) = listen().await;
    let port = listener.local_addr().unwrap().port();
    let cases = [
        (Hosts::Any, "127.0.0.1", Refusal::NotPublic),
        (Hosts::Named(patterns(&["localhost"])), "localhost", Refusal::NotPublic),
        (Hosts::Named(Vec::new()), "localhost", Refusal::NotNamed),
    ];
    for (hosts, host, reason) in cases {
        let (policy, request) =
            (Policy { hosts, private: Vec::new() }, format!("CONNECT {host}:{port} HTTP/1.1\r\n\r\n"));
        let outcome = tokio::select! {
            outcome = ask(policy, Confinement::Sandboxed, &request) => outcome,
            _ = listener.accept() => panic!("the proxy connected"),
        };
        assert!(
            outcome.output.starts_with("HTTP/1.1 403") && outcome.output.contains(&reason.to_string()),
            "{outcome:?}"
        );
        assert_eq!(outcome.refused, [Refused { host: host.to_owned(), port, reason }]);
    }
}

#[tokio::test]
async fn a_malformed_or_endless_head_is_turned_away() {
    for request in ["GET / HTTP/1.1\r\n\r\n".to_owned(), "a".repeat(40_000)] {
        let policy = Policy { hosts: Hosts::Named(Vec::new()), private: Vec::new() };
        assert!(ask(policy, Confinement::Sandboxed, &request).await.output.starts_with("HTTP/1.1 400"));
    }
}

#[tokio::test]
async fn programs_find_the_proxy_however_long_the_data_folder_s_path() {
    let world = World::new().await;
    let workbench = Workbench::open(&world.path(&"long".repeat(40)), host()).await.unwrap();
    let repository = workbench.repository(&world.project.to_str().unwrap().parse().unwrap());
    let checkout = repository.checkout("task", &Work::new(repository.fetch().await.unwrap().commit)).await.unwrap();
    let (listener, address) = listen().await;
    let script = format!("git ls-remote http://{address}/ 2>/dev/null; echo $NO_PROXY; exit 7");
    let command = Command { network: Network::Proxied(listed(&address)), ..Command::new(script) };
    let (outcome, head) = tokio::join!(checkout.run(&command), answer(&listener));
    assert!(head.starts_with("GET /info/refs"), "{head}");
    let outcome = outcome.unwrap();
    assert_eq!((outcome.ending, outcome.output.as_str()), (Ending::Exited(7), "localhost,::1\n"));
}

fn patterns(texts: &[&str]) -> Vec<HostPattern> {
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

fn listed(address: &str) -> Policy {
    Policy { hosts: Hosts::Named(Vec::new()), private: patterns(&[address]) }
}

async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

/// Takes one connection, and returns what it sends up to an empty line.
async fn answer(listener: &TcpListener) -> String {
    let accepted = tokio::time::timeout(Duration::from_secs(60), listener.accept()).await;
    let (mut client, mut head) = (BufReader::new(accepted.expect("nobody came").unwrap().0), String::new());
    while !head.ends_with("\r\n\r\n") {
        assert!(client.read_line(&mut head).await.unwrap() > 0, "{head}");
    }
    client.write_all(b"answer").await.unwrap();
    head
}

async fn ask(policy: Policy, confinement: Confinement, request: &str) -> Outcome {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    write(&checkout.files().root().join("request"), request);
    checkout.run(&Command { network: Network::Proxied(policy), confinement, ..Command::new(CLIENT) }).await.unwrap()
}
