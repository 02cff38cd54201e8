//! Hosts as people list them, and as commands ask for them.

use std::fmt;
use std::str::FromStr;

use url::Host;

const MAX_HOST_BYTES: usize = 253;

/// A host (`example.com`, `10.0.0.5`, `[fd00::1]`) or all the hosts under a domain (`*.example.com`, which leaves out
/// `example.com` itself). With `:PORT` it matches that port only.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostPattern {
    host: Host,
    subdomains: bool,
    port: Option<u16>,
}

/// Text that is not a [`HostPattern`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not a host: {cause}. Write one like example.com, *.example.com or 10.0.0.5:8080.")]
pub struct InvalidHost {
    text: String,
    cause: &'static str,
}

/// What a command asks the proxy for.
pub(super) struct Destination {
    pub(super) host: Host,
    pub(super) port: u16,
}

impl FromStr for HostPattern {
    type Err = InvalidHost;

    fn from_str(text: &str) -> Result<Self, InvalidHost> {
        let invalid = |cause| InvalidHost { text: text.to_owned(), cause };
        if text.contains('/') {
            return Err(invalid("it has a scheme or a path"));
        }
        let (name, port) = match text.trim().rsplit_once(':') {
            Some((name, _)) if name.contains(':') && !name.starts_with('[') => {
                return Err(invalid("an IPv6 address goes in square brackets"));
            }
            Some((name, port)) if !port.ends_with(']') => {
                let port = port.parse().ok().filter(|port| *port != 0);
                (name, Some(port.ok_or_else(|| invalid("its port is not a number from 1 to 65535"))?))
            }
            _ => (text.trim(), None),
        };
        let domain = name.strip_prefix("*.");
        match parse_host(domain.unwrap_or(name)) {
            Some(Host::Ipv4(_) | Host::Ipv6(_)) if domain.is_some() => Err(invalid("only a domain can follow `*.`")),
            Some(host) => Ok(Self { host, subdomains: domain.is_some(), port }),
            None => Err(invalid("it is neither a name nor an address")),
        }
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.subdomains { "*." } else { "" }, self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

impl HostPattern {
    /// Whether this matches the other's host on some port.
    pub fn includes(&self, other: &Self) -> bool {
        self.covers(&other.host)
    }

    /// Whether this matches `host` on some port.
    pub(super) fn names(&self, host: &str) -> bool {
        parse_host(host).is_some_and(|host| self.covers(&host))
    }

    fn covers(&self, host: &Host) -> bool {
        match (&self.host, host) {
            (Host::Domain(domain), Host::Domain(name)) if self.subdomains => {
                name.strip_suffix(domain).is_some_and(|start| start.ends_with('.'))
            }
            (own, host) => own == host,
        }
    }
}

impl Destination {
    pub(super) fn new(host: &str, port: u16) -> Option<Self> {
        Some(Self { host: parse_host(host)?, port })
    }

    pub(super) fn is_among(&self, patterns: &[HostPattern]) -> bool {
        patterns.iter().any(|pattern| pattern.covers(&self.host) && pattern.port.is_none_or(|port| port == self.port))
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// Gives each host one spelling, whatever its letter case, final dot or way of writing numbers.
fn parse_host(text: &str) -> Option<Host> {
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
    };
    Host::parse(text.strip_suffix('.').unwrap_or(text)).ok().filter(|host| match host {
        Host::Domain(name) => name.len() <= MAX_HOST_BYTES && name.split('.').all(is_label),
        _ => true,
    })
}
