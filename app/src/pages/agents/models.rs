//! The models that an agent or a role can be given.

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;

use crate::{
    api::{Query, schema},
    components::{Field, Fields, Input, Model},
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Connected {
    models: Vec<Model>,
}

/// Only admins may read them. For anyone else there are none.
#[derive(Clone, Copy)]
pub(super) struct Models(ReadSignal<Option<Connected>>);

impl Models {
    pub(super) fn view(render: impl FnOnce(Self) -> AnyView + Send + 'static) -> AnyView {
        Query::new(|| Operation::<Connected>::query(()), |change| change.is_about("model"))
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

    fn all(self) -> Vec<Model> {
        self.0.get().map(|connected| connected.models).unwrap_or_default()
    }
}
