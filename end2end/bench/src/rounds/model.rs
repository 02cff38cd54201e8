//! A model server that does as little as it can, since it shares the cores with the product that it times.
//!
//! The scripted model parses, checks and keeps every request, which holds up other runs and grows with the transcript.
//! Here each connection has one buffer, and a thread that waits in `read`. The clock stops as soon as a request's last
//! byte is in, and starts again just before the answer's one `write`, so a product is charged for the transport alone.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Instant;

use super::batch::Batch;

const NOT_FOUND: &str = "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n";

/// Speaks OpenAI's chat API on a loopback port, for as long as the benchmark runs.
pub(super) struct Model {
    address: SocketAddr,
    batch: Arc<Mutex<Weak<Batch>>>,
}

impl Model {
    pub(super) fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free loopback port");
        let model = Self { address: listener.local_addr().expect("its address"), batch: Arc::default() };
        let batch = model.batch.clone();
        thread::spawn(move || {
            for connection in listener.incoming() {
                let batch = batch.clone();
                // An error means that the product has gone. If it left work undone, its batch says so.
                thread::spawn(move || serve(&connection?, &batch));
            }
        });
        model
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// The requests that come while the batch is held belong to it.
    pub(super) fn expect(&self, runs: usize, rounds: usize) -> Arc<Batch> {
        let batch = Arc::new(Batch::new(runs, rounds));
        *self.batch.lock().expect("a sound model") = Arc::downgrade(&batch);
        batch
    }
}

fn serve(mut connection: &TcpStream, batch: &Mutex<Weak<Batch>>) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let (mut reader, mut buffer) = (BufReader::new(connection), Vec::new());
    loop {
        let Head { asks_model, body_bytes } = read_head(&mut reader)?;
        buffer.resize(buffer.len().max(body_bytes), 0);
        reader.read_exact(&mut buffer[..body_bytes])?;
        let arrived = Instant::now();

        let batch = batch.lock().expect("a sound model").upgrade().filter(|_| asks_model);
        let response = batch.map_or_else(|| NOT_FOUND.into(), |batch| batch.answer(&buffer[..body_bytes], arrived));
        connection.write_all(response.as_bytes())?;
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
