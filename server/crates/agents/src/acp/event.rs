//! What a program does, in Muster's terms.

use muster_domain::money::Dollars;
use muster_domain::runs::Stop;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::Fault;
use crate::tools::Report;

pub(crate) enum Event {
    /// The next piece of what it says.
    Text(String),
    /// One of its own tools is under way.
    Working {
        tool: String,
        title: String,
    },
    Finished {
        tool: String,
        title: String,
        report: Report,
        may_have_written: bool,
    },
    Plan(Report),
    /// Of the whole session so far.
    Cost(Dollars),
    Permission(Permission),
    Call(Call),
    /// A line of its output that is no message.
    Garbled(String),
    /// Its turn is over. `None` if that was cancelled.
    Ended(Result<Option<Stop>, Fault>),
}

/// It asks before it uses one of its own tools. Dropping this answers that the turn is cancelled.
pub(crate) struct Permission {
    pub(crate) tool: String,
    pub(crate) title: String,
    pub(crate) wish: Wish,
    pub(crate) allow: oneshot::Sender<()>,
}

pub(crate) enum Wish {
    /// To read, search or think, or something that ACP has no word for.
    Look,
    Edit,
    Run(String),
    /// With a URL, or else with words to search for.
    Fetch(String),
}

/// It calls one of Muster's tools.
pub(crate) struct Call {
    pub(crate) name: String,
    pub(crate) arguments: String,
    /// Its id in the transcript, once it is there.
    pub(crate) id: Option<String>,
    pub(crate) reply: oneshot::Sender<Report>,
    /// The program has stopped waiting for the reply.
    pub(super) abandoned: CancellationToken,
}
