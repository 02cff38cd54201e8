//! The sandbox on macOS. Nothing can be mounted there, so a command sees real paths, and a profile says which it may use.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::toolchains::Toolchains;
use super::{Access, Launch, shell};
use crate::Host;

const BASE_PROFILE: &str = include_str!("seatbelt.sb");

/// Not all of `/System`, since `/System/Volumes/Data` is another way to every user's files.
const SYSTEM: [&str; 27] = [
    "/Applications/Xcode.app",
    "/Library/Apple",
    "/Library/Developer/CommandLineTools",
    "/Library/Frameworks",
    "/Library/Java",
    "/Library/Preferences/com.apple.dt.Xcode.plist",
    "/System/Cryptexes",
    "/System/Library",
    "/System/Volumes/Preboot/Cryptexes",
    "/bin",
    "/nix/store",
    "/opt/homebrew",
    "/opt/homebrew/etc/ca-certificates",
    "/opt/homebrew/etc/openssl@3",
    "/private/etc/hosts",
    "/private/etc/protocols",
    "/private/etc/services",
    "/private/etc/ssl/cert.pem",
    "/private/etc/ssl/certs",
    "/private/etc/ssl/openssl.cnf",
    "/private/var/db/dyld",
    "/private/var/db/timezone",
    "/private/var/select",
    "/sbin",
    "/usr",
    "/usr/local/etc/ca-certificates",
    "/usr/local/etc/openssl@3",
];
/// Where Homebrew's software keeps its settings and data, tokens included.
const PRIVATE: [&str; 4] = ["/opt/homebrew/etc", "/opt/homebrew/var", "/usr/local/etc", "/usr/local/var"];

const READ: &str = "allow file-read*";
const WRITE: &str = "allow file-read* file-write*";
const HIDE: &str = "deny file-read*";

pub(super) struct Seatbelt {
    program: PathBuf,
    /// The part that is the same for every command.
    profile: Profile,
}

/// Paths are passed as parameters, so that no name can be read as a rule.
#[derive(Clone)]
struct Profile {
    text: String,
    parameters: Vec<OsString>,
}

impl Seatbelt {
    pub(super) fn new(program: &Path, host: &Host, toolchains: &Toolchains, data_folder: &Path) -> Self {
        // Seatbelt goes by real paths. In this order a folder comes before what is in it, so the innermost rule wins.
        let mut rules = BTreeMap::from(SYSTEM.map(|path| (PathBuf::from(path), READ)));
        let toolchains = toolchains.paths.iter().filter_map(|path| path.canonicalize().ok());
        rules.extend(toolchains.filter(|path| !path.starts_with(data_folder)).map(|path| (path, READ)));
        let home = host.home.as_ref().and_then(|home| home.canonicalize().ok());
        let private = PRIVATE.into_iter().map(PathBuf::from).chain(home).chain([data_folder.to_owned()]);
        rules.extend(private.map(|path| (path, HIDE)));

        let mut profile = Profile { text: BASE_PROFILE.to_owned(), parameters: Vec::new() };
        for (path, rule) in rules {
            profile.add(rule, "subpath", &path);
        }
        Self { program: program.to_owned(), profile }
    }

    pub(super) fn process(&self, launch: &Launch<'_>, proxy_port: Option<u16>) -> tokio::process::Command {
        let (mut profile, place) = (self.profile.clone(), launch.place);
        if let Some(history) = &place.history {
            profile.add(READ, "subpath", history.metadata);
            profile.add(READ, "subpath", history.objects);
            history.signposts.iter().for_each(|path| profile.add(READ, "literal", path));
        }
        let access = if launch.command.access == Access::Writable { WRITE } else { READ };
        for (rule, folder) in [(access, place.files.root()), (WRITE, place.home), (WRITE, &launch.tmp())] {
            profile.add(rule, "subpath", folder);
            // The server trusts the folder itself not to become a link.
            profile.add("deny file-write-unlink", "literal", folder);
        }
        for share in &launch.shares {
            profile.add(if share.writable { WRITE } else { READ }, "subpath", &share.path);
            profile.add("deny file-write-unlink", "literal", &share.path);
            // This has an effect only on a socket.
            profile.add("allow network-outbound", "literal", &share.path);
        }
        // Finding a real path means looking at each folder above it. That lists none of them.
        profile.text.push_str("(allow file-read-metadata (vnode-type DIRECTORY))\n");
        if let Some(port) = proxy_port {
            profile.text.push_str(&format!("(allow network-outbound (remote tcp \"localhost:{port}\"))\n"));
            // Go and others have the system check certificates.
            profile.text.push_str("(allow mach-lookup (global-name \"com.apple.trustd.agent\"))\n");
        }
        let mut process = tokio::process::Command::new(&self.program);
        process.arg("-p").arg(profile.text).args(profile.parameters).args(["--", shell::PROGRAM]);
        process
    }
}

impl Profile {
    fn add(&mut self, rule: &str, filter: &str, path: &Path) {
        let name = format!("PATH_{}", self.parameters.len());
        self.text.push_str(&format!("({rule} ({filter} (param \"{name}\")))\n"));
        let mut parameter = OsString::from(format!("-D{name}="));
        parameter.push(path);
        self.parameters.push(parameter);
    }
}
