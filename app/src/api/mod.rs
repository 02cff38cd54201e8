//! The dashboard's side of the GraphQL API. Each page declares the fields that it shows, next to its view.

mod decode;
mod executor;
mod mutation;
mod once;
mod query;
mod types;

pub use executor::Executor;
pub(crate) use executor::Failure;
pub(crate) use mutation::Mutation;
pub(crate) use once::once;
pub(crate) use query::Query;
pub(crate) use types::*;

#[cynic::schema("muster")]
pub(crate) mod schema {}
