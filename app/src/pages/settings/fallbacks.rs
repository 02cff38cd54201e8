//! The models to try, in order, when an agent's own is down or out of quota.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::models::ListedModel;
use crate::{api::schema, components::*};

#[derive(QueryVariables)]
struct Ordering {
    ids: Vec<Id>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Ordering")]
struct SetFallbacks {
    #[arguments(ids: $ids)]
    #[cynic(rename = "setFallbackModels", alias)]
    _models: Vec<Model>,
}

#[component]
pub(super) fn Fallbacks(models: Memo<Vec<ListedModel>>) -> impl IntoView {
    let fields = Fields::new("fallback");
    let ordered = Memo::new(move |_| {
        let mut fallbacks = models.get();
        fallbacks.retain(|listed| listed.fallback_position.is_some());
        fallbacks.sort_by_key(|listed| listed.fallback_position);
        fallbacks.into_iter().map(|listed| listed.model).collect::<Vec<_>>()
    });
    let others = Memo::new(move |_| {
        let models = models.read();
        models
            .iter()
            .filter(|listed| listed.fallback_position.is_none())
            .filter_map(ListedModel::choice)
            .collect::<Vec<_>>()
    });
    let change = move |edit: &dyn Fn(&mut Vec<Id>)| {
        let mut ids = ordered.get_untracked().into_iter().map(|model| model.id).collect();
        edit(&mut ids);
        fields.mutation.tell(Operation::<SetFallbacks, _>::mutation(Ordering { ids }));
    };
    let row = move |(index, model): (usize, Model)| {
        let raise = move || change(&|ids| ids.swap(index - 1, index));
        let remove = move || change(&|ids| _ = ids.remove(index));
        view! {
            <div class="row">
                <span class="muted">{index + 1}</span>
                <p class="title grow">{model.name}</p>
                <div class="actions">
                    {(index > 0).then(|| view! {
                        <Button class="quiet" starts=fields.mutation on_click=raise>"Move up"</Button>
                    })}
                    <Button class="quiet" starts=fields.mutation on_click=remove>"Remove"</Button>
                </div>
            </div>
        }
    };
    let add = move || change(&|ids| ids.push(Id::new(fields.text("ids"))));
    let picker = move |choices| {
        view! {
            <Field fields name="ids" label="Add a fallback" input=Input::Choice(choices)>
                <Button starts=fields.mutation>"Add"</Button>
            </Field>
        }
    };
    view! {
        <p class="muted">"Tried in this order when an agent's own model is down or out of quota."</p>
        <div class="rows">{move || ordered.get().into_iter().enumerate().map(row).collect_view()}</div>
        <Form fields on_submit=add>{move || Some(others.get()).filter(|others| !others.is_empty()).map(picker)}</Form>
    }
}
