//! The head of a request to the proxy.

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};
use url::{Position, Url};

use super::Destination;

const MAX_HEAD_BYTES: u64 = 32 << 10;
const MAX_HEADERS: usize = 128;
/// Headers that are meant for the proxy, or that it writes itself.
const DROPPED: [&str; 5] = ["connection", "host", "keep-alive", "proxy-authorization", "proxy-connection"];

pub(super) struct Request {
    pub(super) destination: Destination,
    /// The head to send on. `None` for a tunnel.
    pub(super) forward: Option<Vec<u8>>,
}

impl Request {
    /// Reads no further than the head. `None` unless that is a `CONNECT` or asks for a whole `http://` URL.
    pub(super) async fn read(client: impl AsyncBufRead + Unpin) -> Option<Self> {
        let (mut client, mut head) = (client.take(MAX_HEAD_BYTES), Vec::new());
        while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
            client.read_until(b'\n', &mut head).await.ok().filter(|count| *count > 0)?;
        }
        Self::parse(&head)
    }

    fn parse(head: &[u8]) -> Option<Self> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(head).ok().filter(httparse::Status::is_complete)?;
        let (method, target, version) = (request.method?, request.path?, request.version?);
        if method == "CONNECT" {
            let (host, port) = target.rsplit_once(':')?;
            return Some(Self { destination: Destination::new(host, port.parse().ok()?)?, forward: None });
        }

        let url = Url::parse(target).ok().filter(|url| url.scheme() == "http")?;
        let destination = Destination::new(url.host_str()?, url.port_or_known_default()?)?;
        let host = &url[Position::BeforeHost..Position::AfterPort];
        let path = &url[Position::BeforePath..Position::AfterQuery];
        // Closing makes the client bring its next request, which may be for another host, on a new connection.
        let mut forward =
            format!("{method} {path} HTTP/1.{version}\r\nHost: {host}\r\nConnection: close\r\n").into_bytes();
        for header in request.headers.iter() {
            if !DROPPED.iter().any(|name| header.name.eq_ignore_ascii_case(name)) {
                forward.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
            }
        }
        forward.extend(b"\r\n");
        Some(Self { destination, forward: Some(forward) })
    }
}
