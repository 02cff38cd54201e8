mod endpoint;
pub use endpoint::{Endpoint, Provider};
