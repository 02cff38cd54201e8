//! The way from a sandbox's own loopback to the proxy's socket, since few programs can use a proxy on a Unix socket.
//!
//! It runs inside the sandbox as the command's parent, so it listens before the command starts. It decides nothing.
//! Started as a relay, it joins its input and output to a socket instead, for a program that calls the server.

use std::env::{self, ArgsOs};
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown};
use std::process::{ExitCode, ExitStatus};
use std::thread;

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream, UnixStream};
use tokio::process::Command;

use crate::process::exit_code;

pub(crate) const BRIDGE_ARGUMENT: &str = "--muster-sandbox-bridge";
pub(crate) const RELAY_ARGUMENT: &str = "--muster-sandbox-relay";
/// Below the ports that the kernel hands out, and not one that a project's tests are likely to want.
pub(crate) const BRIDGE_PORT: u16 = 29_817;
pub(crate) const SOCKET_MOUNT_POINT: &str = "/run/muster/proxy";

/// Call this first in `main`, outside any runtime, and exit with the code if there is one. That is so when a sandbox
/// has started this program as its [bridge](crate::Host::bridge).
pub fn run_bridge_if_asked() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    let outcome = match arguments.nth(1)?.to_str()? {
        BRIDGE_ARGUMENT => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.and_then(|runtime| runtime.block_on(run(arguments))).map(exit_code)
        }
        RELAY_ARGUMENT => join_to_socket(arguments).map(|()| 0),
        _ => return None,
    };
    Some(match outcome {
        Ok(code) => u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from),
        Err(error) => {
            eprintln!("The bridge to the server failed: {error}.");
            ExitCode::FAILURE
        }
    })
}

fn join_to_socket(mut arguments: ArgsOs) -> io::Result<()> {
    let path = arguments.next().ok_or_else(|| io::Error::other("it was given no socket"))?;
    let socket = std::os::unix::net::UnixStream::connect(path)?;
    let outgoing = socket.try_clone()?;
    thread::spawn(move || pass_on(io::stdin(), &outgoing).and_then(|()| outgoing.shutdown(Shutdown::Write)));
    pass_on(&socket, io::stdout())
}

/// Not `io::copy`, whose `splice` holds a pipe's lock while it waits for the socket, and so blocks the pipe's reader.
fn pass_on(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut buffer = vec![0; 64 << 10];
    while let count @ 1.. = from.read(&mut buffer)? {
        to.write_all(&buffer[..count])?;
        to.flush()?;
    }
    Ok(())
}

async fn run(mut arguments: ArgsOs) -> io::Result<ExitStatus> {
    let program = arguments.next().ok_or_else(|| io::Error::other("it was given no program"))?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, BRIDGE_PORT)).await?;
    let mut command = Command::new(program).args(arguments).spawn()?;
    loop {
        tokio::select! {
            status = command.wait() => return status,
            accepted = listener.accept() => match accepted {
                Ok((client, _)) => drop(tokio::spawn(relay(client))),
                // Out of file descriptors, until other connections end.
                Err(_) => tokio::task::yield_now().await,
            },
        }
    }
}

async fn relay(mut client: TcpStream) -> io::Result<()> {
    client.set_nodelay(true)?;
    copy_bidirectional(&mut client, &mut UnixStream::connect(SOCKET_MOUNT_POINT).await?).await.map(drop)
}
