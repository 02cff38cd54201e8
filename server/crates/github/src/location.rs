//! Which repository a git URL names. The token goes to whatever is found here, so doubt means no.

use url::Url;

/// The `owner/name` in an HTTPS, SSH or scp-like URL, if its host is the one that `api` serves.
pub(crate) fn locate(api: &Url, repo_url: &str) -> Option<String> {
    // Git and the URL standard disagree on where the host ends in a URL with one of these.
    if repo_url.contains(|c: char| !c.is_ascii_graphic() || "\\?#".contains(c)) {
        return None;
    }
    let url = parse(repo_url)?;
    let is_same_service = match url.scheme() {
        "ssh" | "git+ssh" => true,
        scheme => scheme == api.scheme() && url.port() == api.port(),
    };
    let path = url.path().trim_matches('/');
    let name = path.strip_suffix(".git").unwrap_or(path);
    let is_served = is_same_service && serves(api.host_str()?, &url.host_str()?.to_ascii_lowercase());
    (is_served && split(name).is_some()).then(|| name.into())
}

/// The two halves of a well-formed `owner/name`.
pub(crate) fn split(repo: &str) -> Option<[&str; 2]> {
    let is_name = |part: &&str| {
        !matches!(*part, "" | "." | "..") && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    repo.split_once('/').map(<[_; 2]>::from).filter(|halves| halves.iter().all(is_name))
}

fn parse(repo_url: &str) -> Option<Url> {
    if repo_url.contains("://") {
        return Url::parse(repo_url).ok();
    }
    // With a slash before the colon, git takes it for a folder.
    let (host, path) = repo_url.split_once(':').filter(|(host, _)| !host.contains('/'))?;
    Url::parse(&format!("ssh://{host}/{path}")).ok()
}

fn serves(api_host: &str, git_host: &str) -> bool {
    match api_host.strip_prefix("api.") {
        Some("github.com") => matches!(git_host, "github.com" | "www.github.com" | "ssh.github.com"),
        // Enterprise Cloud, and an Enterprise Server whose own name starts that way.
        Some(site) => git_host == site || git_host == api_host,
        None => git_host == api_host,
    }
}
