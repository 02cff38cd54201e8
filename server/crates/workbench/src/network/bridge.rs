//! The way from a sandbox's own loopback to the proxy's socket, since few programs can use a proxy on a Unix socket.
//!
//! It runs inside the sandbox as the command's parent, so it listens before the command starts. It decides nothing.

use std::env::{self, ArgsOs};
use std::io;
use std::net::Ipv4Addr;
use std::process::{ExitCode, ExitStatus};

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream, UnixStream};
use tokio::process::Command;

use crate::process::exit_code;

pub(crate) const BRIDGE_ARGUMENT: &str = "--muster-sandbox-bridge";
/// Below the ports that the kernel hands out, and not one that a project's tests are likely to want.
pub(crate) const BRIDGE_PORT: u16 = 29_817;
pub(crate) const SOCKET_MOUNT_POINT: &str = "/run/muster/proxy";

/// Call this first in `main`, outside any runtime, and exit with the code if there is one. That is so when a sandbox
/// has started this program as its [bridge](crate::Host::bridge).
pub fn run_bridge_if_asked() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    if arguments.nth(1)? != BRIDGE_ARGUMENT {
        return None;
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    Some(match runtime.and_then(|runtime| runtime.block_on(run(arguments))) {
        Ok(status) => u8::try_from(exit_code(status)).map_or(ExitCode::FAILURE, ExitCode::from),
        Err(error) => {
            eprintln!("The bridge to the proxy failed: {error}.");
            ExitCode::FAILURE
        }
    })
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
