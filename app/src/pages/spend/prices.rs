//! What each model costs.

use cynic::{InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use crate::{
    api::{Mutation, schema},
    components::*,
    words,
};

/// Each rate's field and label, in the order of [`Price::rates`].
const RATES: [(&str, &str); 4] =
    [("input", "Input"), ("output", "Output"), ("cacheRead", "Cache read"), ("cacheWrite", "Cache write")];

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Price {
    model: String,
    from_tokens: i32,
    input: f64,
    output: f64,
    cache_read: f64,
    cache_write: f64,
    revision: String,
}

#[derive(QueryVariables)]
struct Setting {
    input: PriceInput,
}

#[derive(InputObject)]
struct PriceInput {
    model: String,
    from_tokens: Option<i32>,
    input: f64,
    output: f64,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
    revision: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Setting")]
struct SetPrice {
    #[arguments(input: $input)]
    #[cynic(rename = "setPrice", alias)]
    _set: Price,
}

#[derive(QueryVariables)]
struct Removing {
    model: String,
    from_tokens: i32,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Removing")]
struct RemovePrice {
    #[arguments(model: $model, fromTokens: $from_tokens)]
    #[cynic(rename = "removePrice", alias)]
    _removed: String,
}

impl Price {
    fn key(&self) -> String {
        format!("{} {}", self.model, self.from_tokens)
    }

    fn rates(&self) -> [f64; 4] {
        [self.input, self.output, self.cache_read, self.cache_write]
    }

    fn tier(&self) -> String {
        if self.from_tokens == 0 { String::new() } else { format!(" from {}", words::tokens(self.from_tokens.into())) }
    }
}

#[component]
pub(super) fn Prices(prices: Signal<Vec<Price>>) -> impl IntoView {
    let (dialog, edited, removing) = (DialogState::default(), RwSignal::new(None::<Price>), Mutation::new());
    let edit = move |price| {
        edited.set(price);
        dialog.show();
    };
    let row = move |price: Memo<Price>| {
        let remove = move || {
            let Price { model, from_tokens, .. } = price.get_untracked();
            removing.tell(Operation::<RemovePrice, _>::mutation(Removing { model, from_tokens }));
        };
        // A rate can be a fraction of a cent.
        let cell = |rate: f64| {
            let text = format!("${rate:.4}");
            view! { <td>{text.strip_suffix("00").or(text.strip_suffix('0')).unwrap_or(&text).to_owned()}</td> }
        };
        view! {
            <tr>
                <td><code>{price.get().model}</code> <span class="muted">{price.read().tier()}</span></td>
                {move || price.read().rates().into_iter().map(cell).collect_view()}
                <td class="controls">
                    <Allowed to=Right::Administer>
                        <Button class="quiet" on_click=move || edit(Some(price.get_untracked()))>"Edit"</Button>
                        <Button class="quiet" starts=removing on_click=remove>"Remove"</Button>
                    </Allowed>
                </td>
            </tr>
        }
    };
    view! {
        <p class="muted">"In dollars for a million tokens. Calls that were already made keep their cost."</p>
        <div class="table" role="group" aria-label="Price table" tabindex="0">
            <table>
                <thead>
                    <tr>
                        <th>"Model"</th>
                        {RATES.into_iter().map(|(_, label)| view! { <th>{label}</th> }).collect_view()}
                        <td></td>
                    </tr>
                </thead>
                <tbody>{each(move || prices.get(), Price::key, row)}</tbody>
            </table>
        </div>
        <Problem of=removing />
        <Allowed to=Right::Administer>
            <div class="actions"><Button on_click=move || edit(None)>"Add a price"</Button></div>
        </Allowed>
        <Dialog title="Price" state=dialog>{move || view! { <PriceForm old=edited.get() dialog /> }}</Dialog>
    }
}

/// A price is known by its model and prompt size, so those of an `old` one stay.
#[component]
fn PriceForm(old: Option<Price>, dialog: DialogState) -> impl IntoView {
    let fields = Fields::new("price");
    let subject = match &old {
        Some(old) => view! { <p><code>{old.model.clone()}</code> {old.tier()}</p> }.into_any(),
        None => view! {
            <Field fields name="model" label="Model" input=Input::Code required=true hint="The provider's id for it." />
            <Field
                fields
                name="fromTokens"
                label="From a prompt size of"
                input=Input::Whole
                placeholder="Optional"
                hint="In tokens, for a model that charges more for long prompts."
            />
        }
        .into_any(),
    };
    let values = old.as_ref().map(|old| old.rates().map(|rate| rate.to_string())).unwrap_or_default();
    let rate = move |((name, label), value): ((&'static str, &'static str), String)| {
        let required = !name.starts_with("cache");
        let placeholder = if required { "$ for a million tokens" } else { "Same as input" };
        view! { <Field fields name label input=Input::Decimal value required placeholder /> }
    };
    let save = move || {
        let (model, from_tokens) = match &old {
            Some(old) => (old.model.clone(), Some(old.from_tokens)),
            None => (fields.text("model"), fields.number("fromTokens").map(|tokens| tokens as i32)),
        };
        let [Some(input), Some(output), cache_read, cache_write] = RATES.map(|(name, _)| fields.number(name)) else {
            return;
        };
        let revision = old.as_ref().map(|old| old.revision.clone());
        let input = PriceInput { model, from_tokens, input, output, cache_read, cache_write, revision };
        fields.mutation.tell_then(Operation::<SetPrice, _>::mutation(Setting { input }), move || dialog.finish());
    };
    view! {
        <Form fields on_submit=save>
            {subject}
            <div class="pair">{RATES.into_iter().zip(values).map(rate).collect_view()}</div>
            <div class="actions"><Button class="primary" starts=fields.mutation>"Save"</Button></div>
        </Form>
    }
}
