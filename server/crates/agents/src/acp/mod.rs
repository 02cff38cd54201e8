//! Programs that speak the Agent Client Protocol. A [`Session`] is one of them at work in the sandbox, and all that it
//! does arrives as [`Event`]s. Only `protocol` knows ACP's own types.

mod event;
mod fault;
mod probe;
mod protocol;
mod session;
mod stays;
mod tool_server;

pub(crate) use event::{Call, Event, Permission, Wish};
pub(crate) use fault::Fault;
pub(crate) use session::{Session, Workplace};
pub(crate) use stays::{Stay, Stays, Visit};
pub(crate) use tool_server::is_served;
