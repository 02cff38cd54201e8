//! One command's proxy. Each connection leads to one host, at an address that was checked.

use std::fs::File;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream, UnixListener, lookup_host};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use url::Host;

use super::request::Request;
use super::{Destination, Policy, Refusal, Refused};

/// Further connections wait their turn.
const MAX_CONNECTIONS: usize = 128;
const MAX_REFUSALS_KEPT: usize = 32;
const HEAD_DEADLINE: Duration = Duration::from_secs(30);
/// For each of a host's addresses.
const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
/// After a failure to accept, as when the server is out of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Dropping it closes the listener and every connection.
pub(crate) struct Proxy {
    gate: Arc<Gate>,
    _serving: JoinSet<()>,
}

struct Gate {
    policy: Mutex<Arc<Policy>>,
    refused: Mutex<Vec<Refused>>,
}

/// An answer of the proxy's own.
struct Failure {
    status: &'static str,
    text: String,
}

trait Client: AsyncRead + AsyncWrite + Unpin + Send + 'static {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Client for T {}

trait Listener: Send + Sync + 'static {
    type Client: Client;

    fn client(&self) -> impl Future<Output = io::Result<Self::Client>> + Send;
}

impl Proxy {
    /// Listens on a new Unix socket called `name` in `folder`.
    pub(crate) fn on_socket(policy: &Policy, folder: &Path, name: &str) -> io::Result<Self> {
        Ok(Self::start(policy, listen_in(folder, name)?))
    }

    /// Listens on a free loopback port, and says which.
    pub(crate) async fn on_loopback(policy: &Policy) -> io::Result<(Self, u16)> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let port = listener.local_addr()?.port();
        Ok((Self::start(policy, listener), port))
    }

    pub(crate) fn set_policy(&self, policy: Policy) {
        *self.gate.policy.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(policy);
    }

    pub(crate) fn refused(&self) -> Vec<Refused> {
        self.gate.refused.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn start(policy: &Policy, listener: impl Listener) -> Self {
        let gate = Arc::new(Gate { policy: Arc::new(policy.clone()).into(), refused: Mutex::default() });
        let mut serving = JoinSet::new();
        serving.spawn(Arc::clone(&gate).serve(listener));
        Self { gate, _serving: serving }
    }
}

impl Gate {
    async fn serve(self: Arc<Self>, listener: impl Listener) {
        let mut connections = JoinSet::new();
        loop {
            if connections.len() >= MAX_CONNECTIONS {
                connections.join_next().await;
            }
            match listener.client().await {
                Ok(client) => drop(connections.spawn(Arc::clone(&self).relay(client))),
                Err(_) => sleep(ACCEPT_PAUSE).await,
            }
        }
    }

    async fn relay(self: Arc<Self>, client: impl Client) -> io::Result<()> {
        let mut client = BufReader::new(client);
        let Ok(Some(request)) = timeout(HEAD_DEADLINE, Request::read(&mut client)).await else {
            let text =
                "Muster's proxy takes CONNECT, and requests for a whole http:// URL, with heads of up to 32 KiB.";
            return Failure { status: "400 Bad Request", text: text.to_owned() }.send(client).await;
        };
        let mut server = match self.connect(&request.destination).await {
            Ok(server) => server,
            Err(failure) => return failure.send(client).await,
        };
        server.set_nodelay(true)?;
        match request.forward {
            Some(head) => server.write_all(&head).await?,
            None => client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n").await?,
        }
        copy_bidirectional(&mut client, &mut server).await.map(drop)
    }

    async fn connect(&self, destination: &Destination) -> Result<TcpStream, Failure> {
        let unreachable = |error: io::Error| Failure {
            status: "502 Bad Gateway",
            text: format!("Muster could not reach {destination}: {error}."),
        };
        let policy = self.policy.lock().unwrap_or_else(PoisonError::into_inner).clone();
        policy.judge_name(destination).map_err(|reason| self.refuse(destination, reason))?;
        let mut addresses = resolve(destination).await.map_err(unreachable)?;
        addresses.retain(|address| policy.judge_address(destination, address.ip()).is_ok());

        let mut last_error = None;
        for address in addresses {
            match timeout(CONNECT_DEADLINE, TcpStream::connect(address)).await.unwrap_or_else(|late| Err(late.into())) {
                Ok(server) => return Ok(server),
                Err(error) => last_error = Some(error),
            }
        }
        Err(last_error.map_or_else(|| self.refuse(destination, Refusal::NotPublic), unreachable))
    }

    fn refuse(&self, destination: &Destination, reason: Refusal) -> Failure {
        let refusal = Refused { host: destination.host.to_string(), port: destination.port, reason };
        let mut refused = self.refused.lock().unwrap_or_else(PoisonError::into_inner);
        if refused.len() < MAX_REFUSALS_KEPT && !refused.contains(&refusal) {
            refused.push(refusal);
        }
        Failure { status: "403 Forbidden", text: format!("Muster refused {destination}: {reason}.") }
    }
}

pub(crate) fn listen_in(folder: &Path, name: &str) -> io::Result<UnixListener> {
    if !cfg!(target_os = "linux") {
        return UnixListener::bind(folder.join(name));
    }
    // A socket's path may have only 108 bytes, and the data folder's alone may be longer.
    let folder = File::open(folder)?;
    UnixListener::bind(format!("/proc/self/fd/{}/{name}", folder.as_raw_fd()))
}

async fn resolve(Destination { host, port }: &Destination) -> io::Result<Vec<SocketAddr>> {
    Ok(match host {
        Host::Domain(name) => lookup_host((name.as_str(), *port)).await?.collect(),
        Host::Ipv4(address) => vec![(*address, *port).into()],
        Host::Ipv6(address) => vec![(*address, *port).into()],
    })
}

impl Failure {
    async fn send(self, mut client: impl Client) -> io::Result<()> {
        let Self { status, text } = self;
        let headers = format!("Content-Type: text/plain\r\nContent-Length: {}\r\nConnection: close", text.len() + 1);
        client.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n{text}\n").as_bytes()).await?;
        client.shutdown().await?;
        // Closing on an unread body would reset the connection, and the client might never see the answer.
        timeout(HEAD_DEADLINE, tokio::io::copy(&mut client, &mut tokio::io::sink())).await?.map(drop)
    }
}

impl Listener for UnixListener {
    type Client = tokio::net::UnixStream;

    async fn client(&self) -> io::Result<Self::Client> {
        Ok(self.accept().await?.0)
    }
}

impl Listener for TcpListener {
    type Client = TcpStream;

    async fn client(&self) -> io::Result<Self::Client> {
        Ok(self.accept().await?.0)
    }
}
