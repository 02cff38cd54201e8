//! The network that a command may be granted: a proxy in the server, which decides on each connection.

mod address;
mod bridge;
mod pattern;
mod proxy;
mod request;

use std::net::IpAddr;

pub use bridge::run_bridge_if_asked;
pub(crate) use bridge::{BRIDGE_ARGUMENT, BRIDGE_PORT, RELAY_ARGUMENT, SOCKET_MOUNT_POINT};
use pattern::Destination;
pub use pattern::{HostPattern, InvalidHost};
pub(crate) use proxy::{Proxy, listen_in};

/// The variables that name the proxy. Yarn reads only its own, and npm prefers an `.npmrc` to the usual ones.
const PROXY_VARIABLES: [&str; 8] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "http_proxy",
    "https_proxy",
    "npm_config_proxy",
    "npm_config_https_proxy",
    "YARN_HTTP_PROXY",
    "YARN_HTTPS_PROXY",
];
const BYPASS_VARIABLES: [&str; 2] = ["NO_PROXY", "no_proxy"];
const NODE_SWITCH: &str = "NODE_USE_ENV_PROXY";

/// What a command may connect to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Network {
    #[default]
    None,
    /// What the policy allows, through an HTTP proxy that lasts as long as the command.
    Proxied(Policy),
}

/// The hosts that the proxy connects to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    /// Allowed at public addresses only.
    pub hosts: Hosts,
    /// Allowed too, at any address: loopback, private and link-local ones included. Only an admin may name these.
    pub private: Vec<HostPattern>,
}

/// Which public hosts are allowed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hosts {
    Any,
    Named(Vec<HostPattern>),
}

/// Why the proxy refuses a host. Each reads as the end of a sentence about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("it is not among the hosts that this command may reach")]
    NotNamed,
    #[error("its address is not public, and no admin has listed it")]
    NotPublic,
}

/// A connection that the proxy refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refused {
    /// In lower case, and fit to be parsed as a [`HostPattern`].
    pub host: String,
    pub port: u16,
    pub reason: Refusal,
}

impl Policy {
    /// What the proxy would decide about `host` if it resolved to `address`.
    pub fn judge(&self, host: &str, port: u16, address: IpAddr) -> Result<(), Refusal> {
        let destination = Destination::new(host, port).ok_or(Refusal::NotNamed)?;
        self.judge_name(&destination)?;
        self.judge_address(&destination, address)
    }

    /// The variables that send a command's programs to a proxy on this loopback port.
    pub(crate) fn variables(&self, port: u16) -> Vec<(&'static str, String)> {
        // A loopback name that an admin listed means the server's, which only the proxy can reach.
        let listed = |name: &str| self.private.iter().any(|pattern| pattern.names(name));
        let own = [("localhost", "localhost"), ("127.0.0.1", "127.0.0.1"), ("[::1]", "::1")];
        let own: Vec<_> = own.into_iter().filter(|(name, _)| !listed(name)).map(|(_, bare)| bare).collect();
        let mut variables = Vec::from(PROXY_VARIABLES.map(|name| (name, format!("http://127.0.0.1:{port}"))));
        variables.extend(BYPASS_VARIABLES.map(|name| (name, own.join(","))));
        variables.push((NODE_SWITCH, "1".to_owned()));
        variables
    }

    /// Comes before any look-up, since a query for a made-up name would itself carry data out.
    fn judge_name(&self, destination: &Destination) -> Result<(), Refusal> {
        match &self.hosts {
            Hosts::Named(hosts) if !destination.is_among(hosts) && !destination.is_among(&self.private) => {
                Err(Refusal::NotNamed)
            }
            _ => Ok(()),
        }
    }

    fn judge_address(&self, destination: &Destination, address: IpAddr) -> Result<(), Refusal> {
        let allowed = address::is_public(address) || destination.is_among(&self.private);
        if allowed { Ok(()) } else { Err(Refusal::NotPublic) }
    }
}

/// Whether a variable of this name would steer programs to or past a proxy.
pub(crate) fn is_proxy_variable(name: &str) -> bool {
    let mut names = PROXY_VARIABLES.into_iter().chain(BYPASS_VARIABLES).chain([NODE_SWITCH, "ALL_PROXY"]);
    names.any(|reserved| reserved.eq_ignore_ascii_case(name))
}
