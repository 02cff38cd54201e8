use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use muster_workbench::{Credential, Error, Published, Repository, Source, Workbench};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::world::{World, host, write};

const TOKEN: &str = "canary-0123456789-0123456789-0123456789-0";

#[test]
fn a_token_is_one_word_for_an_http_url() {
    let cases =
        [("git@h.test:a.git", TOKEN), ("/srv/a", TOKEN), ("https://h.test/a", " "), ("https://h.test/a", "a\nb")];
    for (address, token) in cases {
        let source = address.parse::<Source>().unwrap().with_credential(Credential::Token(token.into()));
        assert!(matches!(source, Err(Error::InvalidCredential(_))), "{address}");
    }
}

#[tokio::test]
async fn a_token_in_any_form_fetches_and_pushes_and_is_in_no_argument_or_file() {
    let cases = [
        ("", Some(format!(" {TOKEN}\r\n")), format!("x-access-token:{TOKEN}")),
        ("old:stale@", Some(format!("me:{TOKEN}")), format!("me:{TOKEN}")),
        ("me@", Some(TOKEN.to_owned()), format!("me:{TOKEN}")),
        (&format!("me%40home:{TOKEN}%2F@"), None, format!("me@home:{TOKEN}/")),
        (&format!("{TOKEN}@"), None, format!("{TOKEN}:")),
    ];
    for (user_info, token, expected) in cases {
        let mut world = World::bare("").await;
        let server = Server::start(&world, &expected).await;
        let address = format!("http://{user_info}{}/remote.git", server.address);
        world.repository = open(&traced(&world).await, &address, token.as_deref());
        let (target, commit) = world.submit("echo four >> app.txt").await;
        assert_eq!(world.repository.publish(&target, &commit).await.unwrap(), Published::Landed);

        assert!(world.sh("cat ../trace").contains("git-remote-http"));
        let encoded = BASE64_STANDARD.encode(&expected);
        assert_eq!(world.sh(&format!("grep -rlF -e canary -e {encoded} .. || true")), "");
    }
}

#[tokio::test]
async fn sources_share_a_mirror_but_not_what_their_tokens_allow() {
    let world = World::bare("").await;
    let server = Server::start(&world, &format!("x-access-token:{TOKEN}")).await;
    let address = format!("http://{}/remote.git", server.address);
    let [right, wrong, none] = [Some(TOKEN), Some("wrong"), None].map(|token| open(&world.workbench, &address, token));
    let (_, target, wrong, refused) = tokio::join!(right.fetch(), right.fetch(), wrong.fetch(), none.fetch());
    assert!(
        matches!((&wrong, &refused), (Err(Error::Denied { .. }), Err(Error::Denied { .. }))),
        "{wrong:?} {refused:?}"
    );
    assert!(none.has(&target.unwrap().commit).await.unwrap());
}

#[tokio::test]
async fn a_token_follows_no_redirect_and_is_not_quoted_back() {
    let world = World::bare("").await;
    let (server, elsewhere) = (Server::start(&world, "").await, Server::start(&world, "").await);
    let fetch = async |path: &str| {
        let address = format!("http://{}/{path}", server.address);
        open(&world.workbench, &address, Some(TOKEN)).fetch().await.unwrap_err()
    };
    assert!(matches!(fetch(&format!("moved/{}/remote.git", elsewhere.address)).await, Error::Redirected { .. }));
    assert_eq!(*elsewhere.requests.lock().unwrap(), 0);
    let error = fetch("echo").await.to_string();
    assert!(error.contains("x-access-token:[hidden]") && !error.contains("canary"), "{error}");
}

fn open(workbench: &Workbench, address: &str, token: Option<&str>) -> Repository {
    let source: Source = address.parse().unwrap();
    workbench.repository(
        &token.iter().fold(source, |source, &token| source.with_credential(Credential::Token(token.into())).unwrap()),
    )
}

/// A workbench whose git logs every argument list, and whose user has a helper that stores passwords.
async fn traced(world: &World) -> Workbench {
    write(&world.path("home/.gitconfig"), "[credential]\nhelper = store\n");
    let mut host = host();
    host.remote_variables.extend([("HOME", world.path("home").into()), ("GIT_TRACE", world.path("trace").into())]);
    Workbench::open(&world.path("data"), host).await.unwrap()
}

/// `git http-backend` behind one password. It also redirects `/moved/ADDRESS`, and quotes the password at `/echo`.
#[derive(Clone)]
struct Server {
    address: SocketAddr,
    root: PathBuf,
    password: String,
    requests: Arc<Mutex<usize>>,
}

impl Server {
    async fn start(world: &World, password: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, password) = (listener.local_addr().unwrap(), password.to_owned());
        let server = Self { address, root: world.path(""), password, requests: Arc::default() };
        let serving = server.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                *serving.requests.lock().unwrap() += 1;
                serving.answer(BufReader::new(stream)).await;
            }
        });
        server
    }

    async fn answer(&self, mut stream: BufReader<TcpStream>) {
        let mut head = String::new();
        while stream.read_line(&mut head).await.unwrap() > 2 {}
        let header = |name: &str| head.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
        let mut body = vec![0; header("Content-Length: ").parse().unwrap_or(0)];
        stream.read_exact(&mut body).await.unwrap();

        let [method, target, ..] = head.split(' ').collect::<Vec<_>>()[..] else { panic!("{head}") };
        let password = String::from_utf8(BASE64_STANDARD.decode(header("Authorization: Basic ")).unwrap()).unwrap();
        let (status, rest) = if let Some(location) = target.strip_prefix("/moved/") {
            (301, format!("Location: http://{location}\r\n\r\n").into())
        } else if target.starts_with("/echo") {
            (403, format!("Content-Type: text/plain\r\n\r\nNot {password}\n").into())
        } else if password == self.password {
            (200, self.backend(method, target, header("Content-Type: "), &body).await)
        } else {
            (401, "WWW-Authenticate: Basic realm=\"git\"\r\n\r\n".into())
        };
        stream.write_all(format!("HTTP/1.0 {status} -\r\n").as_bytes()).await.unwrap();
        stream.write_all(&rest).await.unwrap();
    }

    async fn backend(&self, method: &str, target: &str, content_type: &str, body: &[u8]) -> Vec<u8> {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let mut git = tokio::process::Command::new("git");
        git.arg("http-backend").env_clear().env("PATH", host().path).env("GIT_PROJECT_ROOT", &self.root);
        git.envs([("GIT_HTTP_EXPORT_ALL", "1"), ("REMOTE_USER", "me"), ("REQUEST_METHOD", method)]);
        git.envs([("PATH_INFO", path), ("QUERY_STRING", query), ("CONTENT_TYPE", content_type)]);
        let mut child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(body).await.unwrap();
        child.wait_with_output().await.unwrap().stdout
    }
}
