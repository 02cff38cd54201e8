//! Changing an artifact's tags and metadata.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::viewer::Artifact;
use crate::{
    api::schema,
    components::{Button, DialogState, Field, Fields, Form, Input},
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Metadatum {
    name: String,
    value: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Artifact")]
pub(super) struct Saved {
    pub(super) id: Id,
    pub(super) version: i32,
}

#[derive(QueryVariables)]
struct Updating {
    input: UpdateArtifactInput,
}

#[derive(InputObject)]
struct UpdateArtifactInput {
    id: Id,
    tags: Option<Vec<String>>,
    metadata: Option<Vec<MetadatumInput>>,
    revision: Option<String>,
}

#[derive(InputObject)]
struct MetadatumInput {
    name: String,
    value: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Updating")]
struct UpdateArtifact {
    #[arguments(input: $input)]
    #[cynic(rename = "updateArtifact", alias)]
    _updated: Saved,
}

impl Metadatum {
    pub(super) fn view(&self) -> AnyView {
        view! { <p><span class="muted">{format!("{}: ", self.name)}</span> {self.value.clone()}</p> }.into_any()
    }

    fn line(&self) -> String {
        format!("{}: {}", self.name, self.value).replace(['\r', '\n'], " ").trim().into()
    }
}

/// Sends only what was edited.
#[component]
pub(super) fn EditArtifact(artifact: Memo<Artifact>, editing: DialogState) -> impl IntoView {
    let (Artifact { id, tags, metadata, .. }, fields) = (artifact.get(), Fields::new("edit-artifact"));
    let lines = metadata.iter().map(Metadatum::line).collect::<Vec<_>>().join("\n");
    let inputs = view! {
        {tags_field(fields, &tags)}
        <Field fields name="metadata" label="Metadata" input=Input::Script value=lines.clone() hint="One a line, such as source: till" />
    };
    let save = move || {
        let edited = fields.changed("metadata", &lines).map(|_| fields.lines("metadata"));
        let metadata = match edited.map(|lines| lines.iter().map(|line| read(line, &metadata)).collect()).transpose() {
            Ok(metadata) => metadata,
            Err::<_, String>(fault) => return fields.refuse("metadata", &fault),
        };
        let tags = Some(fields.items("tags", &[','])).filter(|new| *new != tags);
        let input = UpdateArtifactInput { id: id.clone(), tags, metadata, revision: Some(editing.revision()) };
        fields
            .mutation
            .tell_then(Operation::<UpdateArtifact, _>::mutation(Updating { input }), move || editing.finish());
    };
    view! {
        <Form fields on_submit=save>
            {inputs}
            <div class="actions"><Button class="primary" starts=fields.mutation>"Save"</Button></div>
        </Form>
    }
}

pub(super) fn tags_field(fields: Fields, tags: &[String]) -> AnyView {
    view! { <Field fields name="tags" label="Tags" value=tags.join(", ") placeholder="Such as report, sales" /> }
        .into_any()
}

/// A line that is as it was stays so, even with a colon in its name or line breaks in its value.
fn read(line: &str, old: &[Metadatum]) -> Result<MetadatumInput, String> {
    let kept = old.iter().find(|old| old.line() == line).map(|old| (old.name.as_str(), old.value.as_str()));
    let (name, value) = kept
        .or(line.split_once(':'))
        .ok_or_else(|| format!("“{line}” needs a colon between its name and its value."))?;
    Ok(MetadatumInput { name: name.trim().into(), value: value.trim().into() })
}
