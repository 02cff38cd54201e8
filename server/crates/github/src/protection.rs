//! Whether a branch takes only pull requests. GitHub has two systems for that, and each endpoint knows one.

use reqwest::StatusCode;
use serde::Deserialize;

use crate::api::{ApiError, RepoApi};

/// The rules that refuse a new, unsigned commit whatever is in it. Others only forbid force pushes and the like.
const BARRING_RULES: [&str; 8] = [
    "code_scanning",
    "merge_queue",
    "pull_request",
    "required_deployments",
    "required_signatures",
    "required_status_checks",
    "update",
    "workflows",
];

#[derive(Deserialize)]
struct Rule {
    r#type: String,
}

#[derive(Deserialize)]
struct Branch {
    /// True also under a ruleset that bars nothing.
    protected: bool,
    protection: Option<Classic>,
}

/// What it requires is shown only to admins, so all classic protection counts.
#[derive(Deserialize)]
struct Classic {
    enabled: Option<bool>,
}

pub(crate) async fn is_protected(api: &RepoApi<'_>, branch: &str) -> Result<bool, ApiError> {
    let is_repository_known = match api.list::<Rule>(&["rules", "branches", branch], &[]).await {
        Ok(rules) if rules.iter().any(|rule| BARRING_RULES.contains(&rule.r#type.as_str())) => return Ok(true),
        Ok(_) => true,
        // The owner's plan has no rulesets.
        Err(error) if error.status() == Some(StatusCode::FORBIDDEN) => true,
        // Perhaps the server has none.
        Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => false,
        Err(error) => return Err(error),
    };
    match api.get::<Branch>(&["branches", branch]).await {
        Ok(branch) => Ok(branch.protection.and_then(|classic| classic.enabled).unwrap_or(branch.protected)),
        Err(error) if is_repository_known && error.status() == Some(StatusCode::NOT_FOUND) => Ok(false),
        Err(error) => Err(error),
    }
}
