//! Gives every error its code, in one place. An async-graphql extension could too, but any slows down every field.

use async_graphql::{Response, ServerError};
use muster_domain::Error;

use crate::limits;

/// The response to a request that was not run at all.
pub fn refusal(cause: Error) -> Response {
    let mut error = ServerError::new("", None);
    describe(&mut error, &cause);
    Response::from_errors(vec![error])
}

pub(crate) fn explain(mut response: Response) -> Response {
    for error in &mut response.errors {
        // What does not come from the domain is async-graphql's complaint about the request.
        let cause = error.source::<Error>().cloned().or_else(|| limits::exceeded(&error.message));
        let cause = cause.unwrap_or_else(|| Error::invalid("", error.message.as_str()));
        describe(error, &cause);
    }
    response
}

fn describe(error: &mut ServerError, cause: &Error) {
    let (code, field) = match cause {
        Error::Unauthenticated => ("UNAUTHENTICATED", ""),
        Error::Forbidden(_) => ("FORBIDDEN", ""),
        Error::NotFound(_) => ("NOT_FOUND", ""),
        Error::Invalid { field, .. } => ("INVALID", *field),
        Error::Conflict(_) => ("CONFLICT", ""),
        Error::Limit { field, .. } => ("LIMIT", *field),
        Error::LeaseLost | Error::Internal(_) => ("INTERNAL", ""),
    };
    error.message = if cause.is_refusal() {
        cause.to_string()
    } else {
        tracing::error!(%cause, "a request failed");
        "Muster hit a fault of its own. Its log has more.".into()
    };
    let extensions = error.extensions.get_or_insert_default();
    extensions.set("code", code);
    if !field.is_empty() {
        extensions.set("field", field);
    }
}
