//! What was spent, the caps, and the prices. Sums of tokens are floats, since they outgrow GraphQL's 32-bit `Int`.

mod caps;
mod prices;
mod spend;

pub(crate) use caps::{Cap, CapMutation, CapQuery};
pub(crate) use prices::{PriceMutation, PriceQuery};
pub(crate) use spend::{ModelCall, Spend, SpendQuery};
