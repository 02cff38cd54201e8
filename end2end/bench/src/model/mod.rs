//! A model server that does as little as it can, since it shares the cores with the product that it times.
//!
//! The scripted model parses, checks and keeps every request, which holds up other runs and grows with the transcript.
//! Here each connection has one buffer, and a thread that waits in `read`. The clock stops as soon as a request's last
//! byte is in, and starts again just before the answer's one `write`, so a product is charged for the transport alone.

mod price;
mod response;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Instant;

pub(crate) use self::price::make_cheap;
pub(crate) use self::response::{Turn, response};

const NOT_FOUND: &str = "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n";

/// Speaks OpenAI's chat API on a loopback port, for as long as the benchmark runs.
pub(crate) struct BareModel {
    address: SocketAddr,
}

impl BareModel {
    /// `answer` takes a request's body and when it arrived, and gives a [`response`] unless it expected none.
    pub(crate) fn start(answer: impl Fn(&[u8], Instant) -> Option<String> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free loopback port");
        let (address, answer) = (listener.local_addr().expect("its address"), Arc::new(answer));
        thread::spawn(move || {
            for connection in listener.incoming() {
                let answer = answer.clone();
                // An error means that the product has gone. If it left work undone, its job says so.
                thread::spawn(move || serve(&connection?, &*answer));
            }
        });
        Self { address }
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }
}

fn serve(mut connection: &TcpStream, answer: impl Fn(&[u8], Instant) -> Option<String>) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let (mut reader, mut buffer) = (BufReader::new(connection), Vec::new());
    loop {
        let Head { asks_model, body_bytes } = read_head(&mut reader)?;
        buffer.resize(buffer.len().max(body_bytes), 0);
        reader.read_exact(&mut buffer[..body_bytes])?;
        let arrived = Instant::now();

        let response = if asks_model { answer(&buffer[..body_bytes], arrived) } else { None };
        connection.write_all(response.as_deref().unwrap_or(NOT_FOUND).as_bytes())?;
    }
}

struct Head {
    asks_model: bool,
    body_bytes: usize,
}

fn read_head(reader: &mut impl BufRead) -> io::Result<Head> {
    let mut lines = reader.lines();
    let mut next_line = || lines.next().unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into()));
    let mut head = Head { asks_model: next_line()?.starts_with("POST /v1/chat/completions "), body_bytes: 0 };
    while let Some((name, value)) = next_line()?.split_once(':') {
        if name.eq_ignore_ascii_case("content-length") {
            head.body_bytes = value.trim().parse().map_err(io::Error::other)?;
        }
    }
    Ok(head)
}
