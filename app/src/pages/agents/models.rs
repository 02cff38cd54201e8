//! The models that an agent or a role can be given, and the programs that an agent can run as.

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;

use crate::{
    api::{Query, schema},
    components::{Field, Fields, Input, Model},
    pages::settings::Program,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Connected {
    models: Vec<Model>,
    programs: Vec<Program>,
}

/// Only admins may read them. For anyone else there are none.
#[derive(Clone, Copy)]
pub(super) struct Models(ReadSignal<Option<Connected>>);

impl Models {
    pub(super) fn view(render: impl FnOnce(Self) -> AnyView + Send + 'static) -> AnyView {
        Query::new(
            || Operation::<Connected>::query(()),
            |change| change.is_about("model") || change.is_about("program"),
        )
        .settled(|data| render(Self(data)))
    }

    pub(super) fn name(self, id: &Option<Id>) -> Option<String> {
        self.all().into_iter().find(|model| Some(&model.id) == id.as_ref()).map(|model| model.name)
    }

    /// `otherwise` says what holds while none is chosen.
    pub(super) fn field(self, fields: Fields, chosen: Option<Id>, otherwise: &str) -> AnyView {
        let offered = self.all().into_iter().filter(|model| !model.locked || Some(&model.id) == chosen.as_ref());
        let mut choices = vec![(String::new(), otherwise.into())];
        choices.extend(offered.map(|model| (model.id.into_inner(), model.name)));
        let value = chosen.map(Id::into_inner).unwrap_or_default();
        view! { <Field fields name="modelId" label="Model" input=Input::Choice(choices) value /> }.into_any()
    }

    pub(super) fn chosen(fields: Fields) -> Option<Id> {
        fields.filled("modelId").map(Id::new)
    }

    pub(super) fn program_name(self, id: &Option<Id>) -> Option<String> {
        self.programs().into_iter().find(|program| Some(&program.id) == id.as_ref()).map(|program| program.name)
    }

    pub(super) fn program_field(self, fields: Fields, chosen: Option<Id>) -> AnyView {
        let mut choices = vec![(String::new(), "Its model".into())];
        choices.extend(self.programs().into_iter().map(|program| (program.id.into_inner(), program.name)));
        let (value, hint) = (chosen.map(Id::into_inner).unwrap_or_default(), "Add a coding program in Settings.");
        let hint = if choices.len() == 1 { hint } else { "A program calls no model of Muster's." };
        view! { <Field fields name="programId" label="Runs on" input=Input::Choice(choices) value hint /> }.into_any()
    }

    fn programs(self) -> Vec<Program> {
        self.0.get().map(|connected| connected.programs).unwrap_or_default()
    }

    fn all(self) -> Vec<Model> {
        self.0.get().map(|connected| connected.models).unwrap_or_default()
    }
}
