use axum::extract::ws::{Message, WebSocket};
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

/// The fake's end of a WebSocket. Dropping it cuts the connection without a closing frame.
pub(crate) struct Line(UnboundedSender<Message>);

/// What carries a [`Line`]'s frames.
pub(crate) struct Pump(UnboundedReceiver<Message>);

pub(crate) fn line() -> (Line, Pump) {
    let (sender, receiver) = unbounded_channel();
    (Line(sender), Pump(receiver))
}

impl Line {
    pub(crate) fn send(&self, frame: &Value) {
        self.send_raw(Message::text(frame.to_string()));
    }

    /// As on a real network, a frame for a dead connection is lost.
    pub(crate) fn send_raw(&self, frame: Message) {
        let _ = self.0.send(frame);
    }
}

impl Pump {
    /// Returns once either side has ended the connection.
    pub(crate) async fn run(mut self, mut socket: WebSocket, mut heard: impl FnMut(Message)) {
        loop {
            tokio::select! {
                outgoing = self.0.recv() => {
                    let Some(frame) = outgoing else { return };
                    if socket.send(frame).await.is_err() {
                        return;
                    }
                }
                incoming = socket.recv() => {
                    let Some(Ok(frame)) = incoming else { return };
                    heard(frame);
                }
            }
        }
    }
}
