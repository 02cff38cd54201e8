use muster_domain::{Error, runs};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Report, Tool};

const MAX_BYTES: usize = 20_000;

/// Reads on in an earlier output that was cut or shortened.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReadOutput {
    id: i32,
    /// In bytes.
    offset: Option<usize>,
    max_bytes: Option<usize>,
}

impl Tool for ReadOutput {
    const NAME: &str = "read_output";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let whole = match caller.run {
                Some(run) => runs::output(store.db(), run, self.id).await?,
                None => None,
            };
            let whole = whole.ok_or_else(|| Error::NotFound(format!("There is no output {}.", self.id)))?;
            let start = whole.floor_char_boundary(self.offset.unwrap_or_default());
            let end = whole.ceil_char_boundary(start + self.max_bytes.unwrap_or(MAX_BYTES).clamp(1, MAX_BYTES));
            let next =
                if end < whole.len() { format!("Read on with offset {end}.") } else { "That is the end.".into() };
            let output = format!("{}\n[Bytes {start} to {end} of {}. {next}]", &whole[start..end], whole.len());
            Ok(Report::success("Read more of an earlier output", output))
        })
    }
}
