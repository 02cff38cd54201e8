//! What model calls cost, and the caps that they must stay under.
//!
//! Before a call, the most that it could cost is reserved in every tally that it counts towards. Afterwards the
//! reservation gives way to what it did cost. Both are writes, so runs in parallel cannot overshoot together.

mod account;
mod amount;
mod call;
pub mod caps;
mod meter;
pub mod prices;
mod reports;
mod tab;
mod tally;

pub use account::{Account, Payer, Period, Scope};
pub use amount::{Dollars, Spend};
pub use call::{CallState, Model as Call};
pub use meter::{Bill, Grant, Meter, Quote};
pub(crate) use meter::{charge_cut_off_calls, charge_test, exchange};
pub use reports::{Report, calls_of_task, of_agents, of_tasks, of_workspaces, overview, report};
pub use tab::Tab;
