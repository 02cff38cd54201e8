//! A server that Muster starts, and talks to over stdio.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::{StreamExt, future};
use muster_workbench::Sidecar;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::RoleClient;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::JsonRpcMessageCodec;
use rmcp::transport::sink_stream::SinkStreamTransport;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::time::timeout;
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead, FramedWrite};
use tokio_util::task::AbortOnDropHandle;

use super::connection::MAX_MESSAGE_BYTES;
use super::faults::Fault;

const STDERR_BYTES: usize = 64 * 1024;
/// Something that it started outside its group may hold its stderr open.
const STDERR_TIME: Duration = Duration::from_secs(1);

pub(super) struct Program {
    process: Sidecar,
    stderr: AbortOnDropHandle<String>,
    fault: Arc<OnceLock<Fault>>,
}

/// What is known of a program that had to be given up.
#[derive(Default)]
pub(super) struct Remains {
    /// What was wrong with its output.
    pub(super) fault: Option<Fault>,
    pub(super) exit_code: Option<i32>,
    pub(super) stderr: String,
}

impl Program {
    /// rmcp's own transport passes over a broken message, which would leave its call waiting until the time limit.
    pub(super) fn start(
        script: &str,
        variables: &[(String, SecretString)],
    ) -> io::Result<(Self, impl Transport<RoleClient> + use<>)> {
        let mut process =
            Sidecar::start(script, variables.iter().map(|(name, value)| (&**name, value.expose_secret())))?;
        let (stdin, stdout, stderr) = process.streams();
        let fault = Arc::new(OnceLock::new());
        let noted = fault.clone();
        let lines = AnyDelimiterCodec::new_with_max_length(vec![b'\n'], Vec::new(), MAX_MESSAGE_BYTES);
        let messages = FramedRead::new(stdout, lines)
            .map(|line| match line {
                Ok(line) => message(&String::from_utf8_lossy(&line)),
                Err(AnyDelimiterCodecError::MaxChunkLengthExceeded) => Err(Fault::TooLarge),
                Err(AnyDelimiterCodecError::Io(cause)) => Err(Fault::other(cause)),
            })
            .scan((), move |(), read| future::ready(read.map_err(|fault| noted.set(fault)).ok()))
            .filter_map(future::ready);
        let requests = FramedWrite::new(stdin, JsonRpcMessageCodec::<ClientJsonRpcMessage>::new());
        let stderr = AbortOnDropHandle::new(tokio::spawn(last_lines(stderr)));
        Ok((Self { process, stderr, fault }, SinkStreamTransport::new(requests, messages)))
    }

    pub(super) async fn ended(&mut self) {
        _ = (&mut self.stderr).await;
    }

    pub(super) async fn kill(self) -> Remains {
        let exit_code = self.process.kill().await;
        let stderr = timeout(STDERR_TIME, self.stderr).await.ok().and_then(Result::ok).unwrap_or_default();
        Remains { fault: self.fault.get().cloned(), exit_code, stderr }
    }
}

/// Many servers print a banner or a log among their messages, or send notices of their own. Those are passed over.
fn message(line: &str) -> Result<Option<ServerJsonRpcMessage>, Fault> {
    let line = line.trim_start_matches('\u{feff}').trim();
    let is_no_answer = || serde_json::from_str::<Value>(line).is_ok_and(|json| json.get("id").is_none());
    match serde_json::from_str(line) {
        Ok(message) => Ok(Some(message)),
        Err(_) if !line.starts_with('{') || !line.contains("\"jsonrpc\"") || is_no_answer() => Ok(None),
        Err(_) => Err(Fault::Malformed),
    }
}

/// Reads to the end, so that the program never blocks on it.
async fn last_lines(mut stderr: ChildStderr) -> String {
    let (mut kept, mut chunk, mut cut) = (VecDeque::new(), vec![0; 8192], false);
    while let Ok(read @ 1..) = stderr.read(&mut chunk).await {
        kept.extend(&chunk[..read]);
        cut |= kept.drain(..kept.len().saturating_sub(STDERR_BYTES)).len() > 0;
    }
    let text = String::from_utf8_lossy(kept.make_contiguous());
    // The rest of a secret that was cut in two would not be recognised.
    if cut { text.split_once('\n').unwrap_or_default().1.into() } else { text.into() }
}
