//! The dashboard's side of the GraphQL API.

mod executor;

pub use executor::Executor;
